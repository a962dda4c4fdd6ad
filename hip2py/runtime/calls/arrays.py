"""Making, describing and freeing arrays and mipmaps."""

from hip2py.runtime.arrays import DRIVER_CHANNELS, Array, arrays, driver_format, format_of
from hip2py.runtime.interface import CData, ffi, hip
from hip2py.runtime.status import Handles, put, put_optional, require

_mipmaps = Handles[list[Array]](hip.hipErrorInvalidHandle)


def hipCreateChannelDesc(x: int, y: int, z: int, w: int, kind: int) -> CData:
    return ffi.new("hipChannelFormatDesc*", (x, y, z, w, kind))[0]


def hipMallocArray(result: CData, description: CData, width: int, height: int, flags: int) -> None:
    require(result and not flags & (hip.hipArrayLayered | hip.hipArrayCubemap))
    result[0] = Array(format_of(description), (width, height, 0), flags).handle


def hipMalloc3DArray(result: CData, description: CData, extent: CData, flags: int) -> None:
    require(result)
    result[0] = Array(format_of(description), (extent.width, extent.height, extent.depth), flags).handle


def hipArrayCreate(result: CData, wanted: CData) -> None:
    require(result and wanted)
    result[0] = Array(
        driver_format(wanted.Format, wanted.NumChannels), (wanted.Width, wanted.Height, 0), 0
    ).handle


def hipArray3DCreate(result: CData, wanted: CData) -> None:
    require(result and wanted)
    result[0] = Array(
        driver_format(wanted.Format, wanted.NumChannels),
        (wanted.Width, wanted.Height, wanted.Depth),
        wanted.Flags,
    ).handle


def hipFreeArray(array: int) -> None:
    require(array)
    require(array in arrays.objects, hip.hipErrorContextIsDestroyed)
    arrays[array].free()


hipArrayDestroy = hipFreeArray


def hipGetChannelDesc(result: CData, array: int) -> None:
    put(result, arrays[array].format.description())


def hipArrayGetInfo(description: CData, extent: CData, flags: CData, handle: int) -> None:
    array = arrays[handle]
    require(description or extent or flags)
    put_optional(description, array.format.description())
    put_optional(extent, array.extent)
    put_optional(flags, array.flags)


def _driver_channels(array: Array) -> tuple[int, int]:
    code = next(code for code, channel in DRIVER_CHANNELS.items() if channel == array.format[1:])
    return code, array.format.channels


def hipArrayGetDescriptor(result: CData, handle: int) -> None:
    array = arrays[handle]
    put(result, (*array.extent[:2], *_driver_channels(array)))


def hipArray3DGetDescriptor(result: CData, handle: int) -> None:
    array = arrays[handle]
    put(result, (*array.extent, *_driver_channels(array), array.flags))


def hipMallocMipmappedArray(result: CData, description: CData, extent: CData, count: int, flags: int) -> None:
    width, height, depth = extent.width, extent.height, extent.depth
    require(result and 0 < count <= max(width, height, depth).bit_length())
    levels = []
    for _ in range(count):
        levels.append(Array(format_of(description), (width, height, depth), flags))
        width, height = _halved(width), _halved(height)
        depth = depth if flags & hip.hipArrayLayered else _halved(depth)
    result[0] = _mipmaps.add(levels)


def _halved(side: int) -> int:
    return side // 2 or side


def hipFreeMipmappedArray(mipmap: int) -> None:
    require(mipmap)
    require(mipmap in _mipmaps.objects, hip.hipErrorContextIsDestroyed)
    for level in _mipmaps.pop(mipmap):
        level.free()


def hipGetMipmappedArrayLevel(result: CData, mipmap: int, level: int) -> None:
    require(level < len(_mipmaps[mipmap]))
    put(result, _mipmaps[mipmap][level].handle)
