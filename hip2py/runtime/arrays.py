"""Arrays: the images that textures and surfaces read. Here they are plain rows of elements."""

from typing import NamedTuple

from hip2py.runtime import memory
from hip2py.runtime.devices import Triple, thread
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.properties import IMAGE_LAYERS, IMAGE_LIMITS
from hip2py.runtime.status import Handles, require
from hip2py.runtime.transfers import Place

_UNSIGNED, _SIGNED = hip.hipChannelFormatKindUnsigned, hip.hipChannelFormatKindSigned
# The driver's names for a channel's size and kind.
DRIVER_CHANNELS = {
    hip.HIP_AD_FORMAT_UNSIGNED_INT8: (1, _UNSIGNED),
    hip.HIP_AD_FORMAT_UNSIGNED_INT16: (2, _UNSIGNED),
    hip.HIP_AD_FORMAT_UNSIGNED_INT32: (4, _UNSIGNED),
    hip.HIP_AD_FORMAT_SIGNED_INT8: (1, _SIGNED),
    hip.HIP_AD_FORMAT_SIGNED_INT16: (2, _SIGNED),
    hip.HIP_AD_FORMAT_SIGNED_INT32: (4, _SIGNED),
    hip.HIP_AD_FORMAT_HALF: (2, hip.hipChannelFormatKindFloat),
    hip.HIP_AD_FORMAT_FLOAT: (4, hip.hipChannelFormatKindFloat),
}


class Format(NamedTuple):
    channels: int
    channel_bytes: int
    kind: int

    @property
    def size(self) -> int:
        return self.channels * self.channel_bytes

    def description(self) -> tuple[int, ...]:
        return (*(8 * self.channel_bytes * (index < self.channels) for index in range(4)), self.kind)


def format_of(description: CData) -> Format:
    require(description)
    bits = (description.x, description.y, description.z, description.w)
    described = Format(4 - bits.count(0), bits[0] // 8, description.f)
    require(described.description()[:4] == bits and described.channels in (1, 2, 4))
    require(described.kind in range(hip.hipChannelFormatKindNone))
    require(
        described.channel_bytes in ((2, 4) if described.kind == hip.hipChannelFormatKindFloat else (1, 2, 4))
    )
    return described


def driver_format(code: int, channels: int) -> Format:
    require(code in DRIVER_CHANNELS and channels in (1, 2, 4))
    return Format(channels, *DRIVER_CHANNELS[code])


class Array:
    def __init__(self, format: Format, extent: Triple, flags: int) -> None:
        """An extent of 0 marks a dimension that the array does not have."""
        _check_shape(extent, flags)
        self.format = format
        self.extent = extent
        self.flags = flags
        width, height, depth = (max(side, 1) for side in extent)
        self.box = (width * format.size, height, depth)
        self.allocation = memory.allocate(self.box[0] * height * depth, "array", thread.device)
        self.place = Place(self.allocation.start, self.box[0], self.box[0] * height)
        self.handle = arrays.add(self)

    def part(self, corner: Triple, extent: Triple) -> Place:
        """Both count bytes along x."""
        require(all(start + size <= side for start, size, side in zip(corner, extent, self.box, strict=True)))
        return self.place.moved(*corner)

    def free(self) -> None:
        arrays.pop(self.handle)
        memory.block_of(self.allocation).device.drain()
        memory.release(self.allocation)


def _check_shape(extent: Triple, flags: int) -> None:
    width, height, depth = extent
    require(width and flags < 2 * hip.hipArrayTextureGather)
    require(not flags & hip.hipArrayTextureGather or (height and not depth))
    if flags & hip.hipArrayLayered:
        require(0 < depth <= IMAGE_LAYERS)
        depth = 0
    require(height or not depth)
    limits = IMAGE_LIMITS[1 + bool(height) + bool(depth)]
    require(all(side <= limit for side, limit in zip(extent, limits, strict=False)))
    require(not flags & hip.hipArrayCubemap, hip.hipErrorNotSupported)


arrays = Handles[Array](hip.hipErrorInvalidHandle)
