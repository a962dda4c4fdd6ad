"""Copies of rectangles and boxes, in pitched memory and in arrays."""

from functools import partial

from hip2py.runtime.arrays import arrays
from hip2py.runtime.devices import Triple
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.properties import MAX_PITCH
from hip2py.runtime.status import INVALID_VALUE, HipError, require
from hip2py.runtime.transfers import Place, copy, require_kind

_ANY_WAY = hip.hipMemcpyDefault


def _rectangle(address: int, pitch: int, width: int) -> Place:
    require(0 < pitch and width <= pitch, hip.hipErrorInvalidPitchValue)
    require(pitch < MAX_PITCH)
    return Place(address, pitch)


def hipMemcpy2DAsync(
    target: int,
    target_pitch: int,
    source: int,
    source_pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None,
) -> None:
    require_kind(kind)
    if width and height:
        ends = _rectangle(target, target_pitch, width), _rectangle(source, source_pitch, width)
        copy(*ends, (width, height, 1), kind, stream)


hipMemcpy2D = partial(hipMemcpy2DAsync, stream=None)


def _box(address: int, pitch: int, height: int, corner: Triple, extent: Triple) -> Place:
    require(address and pitch < MAX_PITCH)
    require(extent[0] <= pitch, hip.hipErrorInvalidPitchValue)
    require(
        corner[0] + extent[0] <= pitch and (corner[1] + extent[1] <= height or corner[2] + extent[2] == 1)
    )
    return Place(address, pitch, pitch * height).moved(*corner)


def describe_3d(wanted: CData) -> tuple[Place, Place, Triple, int]:
    """Where an array takes part, the extent's width counts its elements."""
    require(wanted)
    require_kind(wanted.kind)
    ends = (wanted.dstArray, wanted.dstPtr, wanted.dstPos), (wanted.srcArray, wanted.srcPtr, wanted.srcPos)
    require(all(bool(array) != bool(pointer.ptr) for array, pointer, _ in ends))
    sizes = {arrays[array].format.size for array, _, _ in ends if array} or {1}
    require(len(sizes) == 1)
    size = sizes.pop()
    extent = (wanted.extent.width * size, wanted.extent.height, wanted.extent.depth)
    target, source = (
        arrays[array].part((corner.x * size, corner.y, corner.z), extent)
        if array
        else _box(pointer.ptr, pointer.pitch, pointer.ysize, (corner.x, corner.y, corner.z), extent)
        for array, pointer, corner in ends
    )
    return target, source, extent, wanted.kind


def hipMemcpy3DAsync(wanted: CData, stream: int | None) -> None:
    copy(*describe_3d(wanted), stream)


hipMemcpy3D = partial(hipMemcpy3DAsync, stream=None)


def _driver_end(wanted: CData, end: str, extent: Triple) -> Place:
    """The driver's structs have each field twice, as srcName and dstName. The 2D one lacks some."""

    def field(name: str) -> int:
        return int(getattr(wanted, end + name, 0))

    corner = (field("XInBytes"), field("Y"), field("Z"))
    match field("MemoryType"):
        case hip.hipMemoryTypeArray:
            require(field("Array"))
            return arrays[field("Array")].part(corner, extent)
        case hip.hipMemoryTypeHost:
            address = field("Host")
        case hip.hipMemoryTypeDevice | hip.hipMemoryTypeUnified:
            address = field("Device")
        case _:
            raise HipError(INVALID_VALUE)
    pitch = field("Pitch") or extent[0]
    require(extent[0] <= pitch)
    return _box(address, pitch, field("Height") or corner[1] + extent[1], corner, extent)


def hipDrvMemcpy3DAsync(wanted: CData, stream: int | None) -> None:
    require(wanted)
    extent = (wanted.WidthInBytes, wanted.Height, getattr(wanted, "Depth", 1))
    if all(extent):
        copy(_driver_end(wanted, "dst", extent), _driver_end(wanted, "src", extent), extent, _ANY_WAY, stream)


hipDrvMemcpy3D = partial(hipDrvMemcpy3DAsync, stream=None)
hipMemcpyParam2D = hipDrvMemcpy2DUnaligned = hipDrvMemcpy3D
hipMemcpyParam2DAsync = hipDrvMemcpy3DAsync


def hipMemcpy2DToArrayAsync(
    array: int,
    x: int,
    y: int,
    source: int,
    pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None,
) -> None:
    require_kind(kind)
    extent, rectangle = (width, height, 1), _rectangle(source, pitch, width)
    copy(arrays[array].part((x, y, 0), extent), rectangle, extent, kind, stream)


hipMemcpy2DToArray = partial(hipMemcpy2DToArrayAsync, stream=None)


def hipMemcpy2DFromArrayAsync(
    target: int,
    pitch: int,
    array: int,
    x: int,
    y: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None,
) -> None:
    require_kind(kind)
    extent, rectangle = (width, height, 1), _rectangle(target, pitch, width)
    copy(rectangle, arrays[array].part((x, y, 0), extent), extent, kind, stream)


hipMemcpy2DFromArray = partial(hipMemcpy2DFromArrayAsync, stream=None)


def hipMemcpy2DArrayToArray(
    target: int, target_x: int, target_y: int, source: int, x: int, y: int, width: int, height: int, kind: int
) -> None:
    extent = (width, height, 1)
    ends = arrays[target].part((target_x, target_y, 0), extent), arrays[source].part((x, y, 0), extent)
    copy(*ends, extent, kind, None)


def _line(handle: int, x: int, y: int = 0) -> Place:
    """These calls run on from one row of the array into the next."""
    require(handle)
    return arrays[handle].part((x, y, 0), (1, 1, 1))


def _row(handle: int, offset: int, size: int) -> Place:
    require(handle)
    return arrays[handle].part((offset, 0, 0), (size, 1, 1))


def hipMemcpyToArray(array: int, x: int, y: int, source: int, size: int, kind: int) -> None:
    copy(_line(array, x, y), Place(source), (size, 1, 1), kind, None)


def hipMemcpyFromArray(target: int, array: int, x: int, y: int, size: int, kind: int) -> None:
    copy(Place(target), _line(array, x, y), (size, 1, 1), kind, None)


def hipMemcpyHtoAAsync(array: int, offset: int, source: int, size: int, stream: int | None) -> None:
    copy(_row(array, offset, size), Place(source), (size, 1, 1), _ANY_WAY, stream)


def hipMemcpyAtoHAsync(target: int, array: int, offset: int, size: int, stream: int | None) -> None:
    copy(Place(target), _row(array, offset, size), (size, 1, 1), _ANY_WAY, stream)


hipMemcpyHtoA = partial(hipMemcpyHtoAAsync, stream=None)
hipMemcpyAtoH = partial(hipMemcpyAtoHAsync, stream=None)
hipMemcpyDtoA, hipMemcpyAtoD = hipMemcpyHtoA, hipMemcpyAtoH


def hipMemcpyAtoA(target: int, target_offset: int, source: int, source_offset: int, size: int) -> None:
    copy(_row(target, target_offset, size), _row(source, source_offset, size), (size, 1, 1), _ANY_WAY, None)
