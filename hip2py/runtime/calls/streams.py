"""Making streams, waiting for them, and putting host work in them."""

import operator
import time
from collections.abc import Callable

from hip2py.runtime import ordering, properties
from hip2py.runtime.devices import PER_THREAD_STREAM, stream_of, thread
from hip2py.runtime.interface import CData, at, ffi, hip
from hip2py.runtime.operations import Action, HostCall
from hip2py.runtime.status import put, put_optional, require
from hip2py.runtime.streams import streams
from hip2py.runtime.transfers import Place, fill

_LEAST_PRIORITY, _GREATEST_PRIORITY = 1, -1
_POLL_SECONDS = 1e-4


def hipStreamCreate(result: CData) -> None:
    hipStreamCreateWithPriority(result, 0, 0)


def hipStreamCreateWithFlags(result: CData, flags: int) -> None:
    hipStreamCreateWithPriority(result, flags, 0)


def hipStreamCreateWithPriority(result: CData, flags: int, priority: int) -> None:
    require(result and flags in (hip.hipStreamDefault, hip.hipStreamNonBlocking))
    priority = max(_GREATEST_PRIORITY, min(priority, _LEAST_PRIORITY))
    result[0] = streams.add(thread.device.stream_type(thread.device, flags, priority))


def _all_units() -> list[int]:
    count = properties.multiprocessors()
    return [2 ** min(32, count - first) - 1 for first in range(0, count, 32)]


def hipExtStreamCreateWithCUMask(result: CData, size: int, mask: CData) -> None:
    require(size and mask)
    hipStreamCreate(result)
    chosen = [mask[index] & units if index < size else 0 for index, units in enumerate(_all_units())]
    streams[result[0]].unit_mask = chosen if any(chosen) else None


def hipExtStreamGetCUMask(stream: int, size: int, mask: CData) -> None:
    units = stream_of(stream).unit_mask or _all_units()
    require(mask and size >= len(units))
    mask[0 : len(units)] = units


def hipStreamDestroy(stream: int) -> None:
    """Its unfinished work still runs."""
    require(stream > PER_THREAD_STREAM, hip.hipErrorInvalidHandle)
    streams.pop(stream)


def hipStreamQuery(handle: int) -> None:
    stream = stream_of(handle)
    require(not stream.unfinished(), hip.hipErrorNotReady)
    stream.synchronize()


def hipStreamSynchronize(stream: int) -> None:
    stream_of(stream).synchronize()


def hipDeviceGetStreamPriorityRange(least: CData, greatest: CData) -> None:
    put_optional(least, _LEAST_PRIORITY)
    put_optional(greatest, _GREATEST_PRIORITY)


def hipStreamGetFlags(stream: int, flags: CData) -> None:
    require(stream)
    put(flags, stream_of(stream).flags)


def hipStreamGetPriority(stream: int, priority: CData) -> None:
    put(priority, stream_of(stream).priority)


def hipStreamGetDevice(stream: int, device: CData) -> None:
    put(device, stream_of(stream).device.index)


def hipStreamGetId(handle: int, result: CData) -> None:
    stream = stream_of(handle)
    put(result, stream.device.index << 32 | stream.number)


def hipGetStreamDeviceId(stream: int) -> int:
    return stream_of(stream).device.index if stream <= PER_THREAD_STREAM or stream in streams.objects else -1


def hipStreamAddCallback(handle: int, callback: CData, data: int, flags: int) -> None:
    require(callback and flags == 0)
    stream = stream_of(handle)
    stream.refuse_while_capturing()
    stream.submit(Action("callback", lambda: callback(handle, stream.device.fault, data), may_wait=True))


def hipLaunchHostFunc(stream: int, function: CData, data: int) -> None:
    require(function)
    stream_of(stream).submit(HostCall(function, data))


def _wait_for(ctype: str, stream: int, address: int, value: int, flags: int, mask: int) -> None:
    tests: dict[int, Callable[[int, int], object]] = {
        hip.hipStreamWaitValueGte: operator.ge,
        hip.hipStreamWaitValueEq: operator.eq,
        hip.hipStreamWaitValueAnd: operator.and_,
        hip.hipStreamWaitValueNor: lambda seen, value: ~(seen | value) & mask,
    }
    require(address and flags in tests)
    word = at(ctype, address)
    ordering.give_up()

    def wait() -> None:
        while not tests[flags](word[0] & mask, value):
            time.sleep(_POLL_SECONDS)

    stream_of(stream).submit(Action("wait for value", wait, may_wait=True))


def hipStreamWaitValue32(stream: int, address: int, value: int, flags: int, mask: int) -> None:
    _wait_for("uint32_t", stream, address, value, flags, mask)


def hipStreamWaitValue64(stream: int, address: int, value: int, flags: int, mask: int) -> None:
    _wait_for("uint64_t", stream, address, value, flags, mask)


def _write(ctype: str, stream: int, address: int, value: int) -> None:
    size = ffi.sizeof(ctype)
    fill(Place(address), (size, 1, 1), value, size, stream)


def hipStreamWriteValue32(stream: int, address: int, value: int, flags: int) -> None:
    _write("uint32_t", stream, address, value)


def hipStreamWriteValue64(stream: int, address: int, value: int, flags: int) -> None:
    _write("uint64_t", stream, address, value)
