"""Events: marks in a stream that the host or another stream can wait for."""

from hip2py.runtime import ordering
from hip2py.runtime.devices import stream_of, thread
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.status import HipError, require
from hip2py.runtime.streams import Event, events

_FENCES = hip.hipEventDisableSystemFence | hip.hipEventReleaseToDevice | hip.hipEventReleaseToSystem
_FLAGS = _FENCES | hip.hipEventBlockingSync | hip.hipEventDisableTiming | hip.hipEventInterprocess


def hipEventCreate(result: CData) -> None:
    hipEventCreateWithFlags(result, 0)


def hipEventCreateWithFlags(result: CData, flags: int) -> None:
    require(result and not flags & ~_FLAGS and (flags & _FENCES).bit_count() <= 1)
    require(flags & hip.hipEventDisableTiming or not flags & hip.hipEventInterprocess)
    result[0] = events.add(thread.device.event_type(thread.device, flags))


def hipEventDestroy(event: int) -> None:
    require(not event or event in events.objects, hip.hipErrorContextIsDestroyed)
    events.pop(event)


def hipEventRecord(event: int, stream: int) -> None:
    hipEventRecordWithFlags(event, stream, 0)


def hipEventRecordWithFlags(handle: int, stream_handle: int, flags: int) -> None:
    event, stream = events[handle], stream_of(stream_handle)
    require(flags in (hip.hipEventRecordDefault, hip.hipEventRecordExternal))
    require(not (flags and stream.capture), hip.hipErrorNotSupported)
    require(event.device is stream.device, hip.hipErrorInvalidHandle)
    event.record(stream)


def _outside_capture(handle: int) -> Event:
    event = events[handle]
    if event.captured and event.captured[0].active:
        event.captured[0].invalidate(hip.hipErrorCapturedEvent)
    return event


def hipEventQuery(handle: int) -> None:
    event = _outside_capture(handle)
    event.require_finished()
    event.device.raise_fault()


def hipEventSynchronize(handle: int) -> None:
    event = _outside_capture(handle)
    event.wait()
    ordering.follow(ordering.HOST, event)
    event.device.end_wait()


def hipEventElapsedTime(milliseconds: CData, first: int, second: int) -> None:
    require(milliseconds)
    start, stop = events[first], events[second]
    untimed = (start.flags | stop.flags) & hip.hipEventDisableTiming
    if not start.stamp or not stop.stamp or untimed or start.device is not stop.device:
        raise HipError(hip.hipErrorInvalidHandle)
    start.device.raise_fault()
    start.require_finished()
    stop.require_finished()
    milliseconds[0] = stop.milliseconds_since(start)


def hipStreamWaitEvent(stream: int, handle: int, flags: int) -> None:
    event = events[handle]
    require(flags == 0)
    event.hold_up(stream_of(stream, hip.hipErrorInvalidHandle))
