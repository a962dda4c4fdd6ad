"""Copies and fills of lines, rectangles and boxes of memory."""

from collections.abc import Sequence
from typing import NamedTuple

from hip2py.engine.allocations import Allocation, table
from hip2py.engine.settings import settings
from hip2py.runtime import findings
from hip2py.runtime.devices import Triple, stream_of
from hip2py.runtime.interface import hip, is_mapped, libc, memory
from hip2py.runtime.memory import HOST_KINDS, Block
from hip2py.runtime.status import INVALID_VALUE, HipError, require
from hip2py.runtime.streams import Operation, Range, Stream

_KINDS = {*range(hip.hipMemcpyDefault + 1), hip.hipMemcpyDeviceToDeviceNoCU}
_FROM_DEVICE = (hip.hipMemcpyDeviceToHost, hip.hipMemcpyDeviceToDevice)
_TO_DEVICE = (hip.hipMemcpyHostToDevice, hip.hipMemcpyDeviceToDevice)


class Place(NamedTuple):
    """The first corner of a box, and the bytes from one of its rows and slices to the next."""

    address: int
    row: int = 0
    slice: int = 0
    offset: int = 0  # how far the corner is from the pointer that the program gave

    def moved(self, x: int, y: int, z: int) -> "Place":
        distance = x + y * self.row + z * self.slice
        return self._replace(address=self.address + distance, offset=self.offset + distance)

    def span(self, extent: Triple) -> int:
        return extent[0] + (extent[1] - 1) * self.row + (extent[2] - 1) * self.slice

    def rows(self, extent: Triple) -> Sequence[int]:
        if extent[1] == extent[2] == 1:
            return (self.address,)
        return [
            self.address + y * self.row + z * self.slice for z in range(extent[2]) for y in range(extent[1])
        ]


def merged(extent: Triple, *places: Place) -> Triple:
    """One long row, if the box has no gaps in any of the places."""
    size = extent[0] * extent[1] * extent[2]
    return (
        (size, 1, 1) if size == extent[0] or all(place.span(extent) == size for place in places) else extent
    )


def _ranges(place: Place, extent: Triple, written: bool) -> list[Range]:
    extent = merged(extent, place)
    return [(row, extent[0], written) for row in place.rows(extent)]


def _holder(place: Place, extent: Triple, verb: str) -> Allocation | None:
    """The allocation that the box must stay inside. Ordinary host memory has none."""
    require(place.address)
    size = place.span(extent)
    pointer = place.address - place.offset
    for allocation in table.neighbours(pointer):
        if -allocation.gap <= pointer - allocation.start < allocation.size + allocation.gap:
            break
    else:
        require(not (settings.check and findings.use_after_free(pointer, verb)))
        return None
    # The host's own memory goes on after a registered part.
    if pointer < allocation.start or (
        place.address + size > allocation.end and allocation.kind != "registered"
    ):
        findings.transfer_past_end(allocation, place.address, size, verb)
        raise HipError(INVALID_VALUE)
    return allocation


def require_kind(kind: int) -> None:
    require(kind in _KINDS, hip.hipErrorInvalidMemcpyDirection)


class Copy(Operation):
    """The extent's width is in bytes. As on AMD's devices, the pointers decide the direction."""

    __slots__ = ("extent", "holders", "kind", "source", "target")
    category = "copy"

    def __init__(self, target: Place, source: Place, extent: Triple, kind: int) -> None:
        require_kind(kind)
        self.target, self.source, self.extent, self.kind = target, source, extent, kind
        self.holders = (_holder(source, extent, "copy reads"), _holder(target, extent, "copy writes"))
        require(any(self.holders) or kind in (hip.hipMemcpyHostToHost, hip.hipMemcpyDefault))
        # A device pointer that has been freed would otherwise pass for host memory, and crash.
        require(self.holders[0] or kind not in _FROM_DEVICE or is_mapped(source.address))
        require(self.holders[1] or kind not in _TO_DEVICE or is_mapped(target.address))

    @property
    def name(self) -> str:  # type: ignore[override]
        ends = ("host" if not end or end.kind in HOST_KINDS else "device" for end in self.holders)
        return "copy " + " to ".join(ends)

    def details(self) -> dict[str, object]:
        return {"bytes": self.extent[0] * self.extent[1] * self.extent[2]}

    def ranges(self) -> list[Range]:
        return _ranges(self.source, self.extent, False) + _ranges(self.target, self.extent, True)

    def run(self, stream: Stream) -> None:
        extent = merged(self.extent, self.target, self.source)
        for target, source in zip(self.target.rows(extent), self.source.rows(extent), strict=True):
            libc.memmove(target, source, extent[0])


class Fill(Operation):
    __slots__ = ("extent", "pattern", "target")
    category = "fill"
    name = "fill"

    def __init__(self, target: Place, extent: Triple, value: int, value_bytes: int = 1) -> None:
        require(_holder(target, extent, "fill writes"))
        self.target, self.extent = target, extent
        self.pattern = (value % 256**value_bytes).to_bytes(value_bytes, "little")

    def details(self) -> dict[str, object]:
        return {"bytes": self.extent[0] * self.extent[1] * self.extent[2]}

    def ranges(self) -> list[Range]:
        return _ranges(self.target, self.extent, True)

    def run(self, stream: Stream) -> None:
        extent = merged(self.extent, self.target)
        width, pattern = extent[0], self.pattern
        if len(set(pattern)) == 1:
            for row in self.target.rows(extent):
                libc.memset(row, pattern[0], width)
            return
        piece = pattern * (min(width, 1 << 18) // len(pattern))
        for row in self.target.rows(extent):
            for start in range(row, row + width, len(piece)):
                size = min(len(piece), row + width - start)
                memory[start : start + size] = piece[:size]


def copy(target: Place, source: Place, extent: Triple, kind: int, stream: int | None) -> None:
    """With no stream, the call blocks. Moving no bytes succeeds, whatever the pointers are."""
    queue = stream_of(stream or 0)
    if all(extent):
        operation = Copy(target, source, extent, kind)
        ends = operation.holders
        # The caller may reuse ordinary host memory as soon as the call returns, and HIP makes a copy
        # within the host's memory at once.
        if stream is None or not all(ends) or all(end and end.kind in HOST_KINDS for end in ends):
            queue.complete(operation)
        elif queue.submit(operation):
            for end in ends:
                if end and isinstance(end.owner, Block):
                    end.owner.users.add(queue.device)


def fill(target: Place, extent: Triple, value: int, value_bytes: int, stream: int | None) -> None:
    queue = stream_of(stream or 0)
    if all(extent):
        (queue.complete if stream is None else queue.submit)(Fill(target, extent, value, value_bytes))
