"""Contexts. As in HIP, a context is just a name for its device."""

from functools import cache

from hip2py.runtime.devices import Device, device_at, thread
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.status import Handles, put, put_optional, require

_contexts = Handles[Device](hip.hipErrorInvalidContext)


@cache
def _context_of(device: Device) -> int:
    return _contexts.add(device)


def hipDevicePrimaryCtxRetain(context: CData, index: int) -> None:
    put(context, _context_of(device_at(index)))


def hipDevicePrimaryCtxRelease(index: int) -> None:
    device_at(index)


def hipCtxCreate(context: CData, flags: int, index: int) -> None:
    hipDevicePrimaryCtxRetain(context, index)
    hipCtxPushCurrent(context[0])


def hipCtxDestroy(context: int) -> None:
    require(context in _contexts.objects)
    if thread.contexts[-1:] == [context]:
        thread.contexts.pop()


def hipCtxPushCurrent(context: int) -> None:
    thread.device = _contexts[context]
    thread.contexts.append(context)


def hipCtxPopCurrent(context: CData) -> None:
    require(thread.contexts, hip.hipErrorInvalidContext)
    put_optional(context, thread.contexts.pop())
    if thread.contexts:
        thread.device = _contexts[thread.contexts[-1]]


def hipCtxSetCurrent(context: int) -> None:
    del thread.contexts[-1:]
    if context:
        hipCtxPushCurrent(context)


def hipCtxGetCurrent(context: CData) -> None:
    put(context, _context_of(thread.device))


def hipCtxGetDevice(index: CData) -> None:
    put(index, thread.device.index)


def hipCtxSynchronize() -> None:
    thread.device.drain()
    thread.device.end_wait()
