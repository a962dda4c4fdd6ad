"""Copies of linear memory and of device variables."""

from hip2py.runtime import modules
from hip2py.runtime.devices import device_at, stream_of, thread
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.status import put, require
from hip2py.runtime.transfers import Place, copy, require_kind


def hipMemcpy(target: int, source: int, size: int, kind: int) -> None:
    copy(Place(target), Place(source), (size, 1, 1), kind, None)


def hipMemcpyWithStream(target: int, source: int, size: int, kind: int, stream: int) -> None:
    stream_of(stream).refuse_while_capturing()
    hipMemcpyAsync(target, source, size, kind, stream)
    stream_of(stream).synchronize()


def hipMemcpyAsync(target: int, source: int, size: int, kind: int, stream: int) -> None:
    copy(Place(target), Place(source), (size, 1, 1), kind, stream)


# The direction comes from the pointers, so these differ only in name.
def hipMemcpyDtoD(target: int, source: int, size: int) -> None:
    hipMemcpy(target, source, size, hip.hipMemcpyDeviceToDevice)


def hipMemcpyDtoDAsync(target: int, source: int, size: int, stream: int) -> None:
    hipMemcpyAsync(target, source, size, hip.hipMemcpyDeviceToDevice, stream)


hipMemcpyHtoD = hipMemcpyDtoH = hipMemcpyDtoD
hipMemcpyHtoDAsync = hipMemcpyDtoHAsync = hipMemcpyDtoDAsync


def hipMemcpyPeer(target: int, target_device: int, source: int, source_device: int, size: int) -> None:
    for device in device_at(target_device), device_at(source_device):
        device.null_stream.synchronize()
    hipMemcpyDtoD(target, source, size)


def hipMemcpyPeerAsync(
    target: int, target_device: int, source: int, source_device: int, size: int, stream: int
) -> None:
    device_at(target_device)
    device_at(source_device)
    hipMemcpyDtoDAsync(target, source, size, stream)


def hipGetSymbolAddress(result: CData, symbol: int) -> None:
    require(result)
    put(result, modules.variable(symbol, thread.device).start)


def hipGetSymbolSize(result: CData, symbol: int) -> None:
    require(result)
    put(result, modules.variable(symbol, thread.device).size)


def symbol_place(symbol: int, size: int, offset: int, kind: int, stream: int, *, written: bool) -> Place:
    require_kind(kind)
    wrong_way = hip.hipMemcpyDeviceToHost if written else hip.hipMemcpyHostToDevice
    require(kind not in (wrong_way, hip.hipMemcpyHostToHost), hip.hipErrorInvalidMemcpyDirection)
    variable = modules.variable(symbol, stream_of(stream).device)
    require(offset < variable.size or not size)  # The copy itself checks its end.
    return Place(variable.start + offset)


def hipMemcpyToSymbol(symbol: int, source: int, size: int, offset: int, kind: int) -> None:
    target = symbol_place(symbol, size, offset, kind, 0, written=True)
    hipMemcpy(target.address, source, size, kind)


def hipMemcpyToSymbolAsync(symbol: int, source: int, size: int, offset: int, kind: int, stream: int) -> None:
    target = symbol_place(symbol, size, offset, kind, stream, written=True)
    hipMemcpyAsync(target.address, source, size, kind, stream)


def hipMemcpyFromSymbol(target: int, symbol: int, size: int, offset: int, kind: int) -> None:
    source = symbol_place(symbol, size, offset, kind, 0, written=False)
    hipMemcpy(target, source.address, size, kind)


def hipMemcpyFromSymbolAsync(
    target: int, symbol: int, size: int, offset: int, kind: int, stream: int
) -> None:
    source = symbol_place(symbol, size, offset, kind, stream, written=False)
    hipMemcpyAsync(target, source.address, size, kind, stream)
