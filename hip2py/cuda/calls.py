"""Makes the card the runtime's device, and replaces the calls that mean something else there."""

from collections.abc import Callable
from typing import Any, NoReturn

from hip2py.cuda.device import CardDevice, CardStream
from hip2py.cuda.driver import card, checked, cu
from hip2py.errors import Hip2pyError
from hip2py.runtime import callsite, capi, ending
from hip2py.runtime.calls import allocation, managed
from hip2py.runtime.calls import devices as device_calls
from hip2py.runtime.devices import devices, stream_of, thread
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.status import HipError, put_optional, require

_REFUSED = """
    hipBindTexture hipBindTexture2D hipBindTextureToArray hipUnbindTexture hipBindSurfaceToArray
    hipMemAddressReserve hipMemCreate hipStreamWaitValue32 hipStreamWaitValue64 hipExtStreamCreateWithCUMask
""".split()


def _device() -> CardDevice:
    assert isinstance(devices[0], CardDevice)
    return devices[0]


def hipDeviceSynchronize() -> None:
    if not _device().captures:
        _device().drain()
    device_calls.hipDeviceSynchronize()


def hipStreamQuery(handle: int) -> None:
    stream = stream_of(handle)
    assert isinstance(stream, CardStream)
    require(not stream.unfinished(), hip.hipErrorNotReady)
    with _device().reporting():
        checked(cu.cuStreamQuery(stream.handle))
    _device().notice_fault()
    _device().raise_fault()


def hipMemGetInfo(free: CData, total: CData) -> None:
    with _device().reporting():
        status, free_bytes, total_bytes = cu.cuMemGetInfo()
        checked((status,))
    put_optional(free, free_bytes)
    put_optional(total, total_bytes)


def hipDeviceSetLimit(limit: int, value: int) -> None:
    device_calls.hipDeviceSetLimit(limit, value)
    with _device().reporting():
        checked(cu.cuCtxSetLimit(cu.CUlimit(limit), value))  # The limits have the same numbers.


def hipHostRegister(address: int, size: int, flags: int) -> None:
    allocation.hipHostRegister(address, size, flags)
    try:
        with _device().reporting():
            cu.cuMemHostUnregister(address)  # HIP lets a program register the same memory again.
            checked(cu.cuMemHostRegister(address, size, cu.CU_MEMHOSTREGISTER_DEVICEMAP))
    except HipError:
        allocation.hipHostUnregister(address)
        raise


def hipHostUnregister(address: int) -> None:
    allocation.hipHostUnregister(address)
    with _device().reporting():
        checked(cu.cuMemHostUnregister(address))


def hipMemPrefetchAsync(address: int, size: int, index: int, handle: int) -> None:
    managed.hipMemPrefetchAsync(address, size, index, handle)
    stream: Any = stream_of(handle)
    place, kinds = cu.CUmemLocation(), cu.CUmemLocationType
    place.type = kinds.CU_MEM_LOCATION_TYPE_HOST if index < 0 else kinds.CU_MEM_LOCATION_TYPE_DEVICE
    # It is only a hint, which the driver declines for memory that is not managed.
    card().enter()
    cu.cuMemPrefetchAsync(address, size, place, 0, stream.handle)


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object) -> NoReturn:
        raise Hip2pyError(f"{name} does not work on a CUDA device", callsite.origin()())

    return refuse


def install() -> None:
    card()
    devices[:] = [CardDevice()]
    thread.device = devices[0]
    capi.replacements |= {name: value for name, value in globals().items() if name in capi.implemented()}
    capi.replacements |= {name: _refusal(name) for name in _REFUSED}
    # The last kernels' output and faults come before the process ends.
    ending.last_steps.insert(0, _device().drain)
