"""Setting memory to a repeated value."""

from functools import partial

from hip2py.runtime.interface import CData
from hip2py.runtime.status import require
from hip2py.runtime.transfers import Place, fill


def _line(target: int, value: int, count: int, value_bytes: int, stream: int | None = None) -> None:
    fill(Place(target), (count * value_bytes, 1, 1), value, value_bytes, stream)


def hipMemset(target: int, value: int, size: int) -> None:
    _line(target, value, size, 1)


def hipMemsetAsync(target: int, value: int, size: int, stream: int) -> None:
    _line(target, value, size, 1, stream)


hipMemsetD8, hipMemsetD8Async = hipMemset, hipMemsetAsync


def hipMemsetD16(target: int, value: int, count: int) -> None:
    _line(target, value, count, 2)


def hipMemsetD16Async(target: int, value: int, count: int, stream: int) -> None:
    _line(target, value, count, 2, stream)


def hipMemsetD32(target: int, value: int, count: int) -> None:
    _line(target, value, count, 4)


def hipMemsetD32Async(target: int, value: int, count: int, stream: int) -> None:
    _line(target, value, count, 4, stream)


def _box(target: Place, value: int, extent: tuple[int, int, int], stream: int | None = None) -> None:
    if all(extent):
        require(extent[0] <= target.row and (extent[2] == 1 or extent[1] * target.row <= target.slice))
    fill(target, extent, value, 1, stream)


def hipMemset2DAsync(
    target: int, pitch: int, value: int, width: int, height: int, stream: int | None
) -> None:
    _box(Place(target, pitch), value, (width, height, 1), stream)


hipMemset2D = partial(hipMemset2DAsync, stream=None)


def hipMemset3DAsync(target: CData, value: int, extent: CData, stream: int | None) -> None:
    place = Place(target.ptr, target.pitch, target.pitch * target.ysize)
    _box(place, value, (extent.width, extent.height, extent.depth), stream)


hipMemset3D = partial(hipMemset3DAsync, stream=None)
