"""The records that compiled kernels share with the engine that runs them."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from hip2py.errors import Location
from hip2py.lang.functions import Function
from hip2py.lang.records import Struct, at
from hip2py.lang.types import Array, Func, Ptr, f32, f64, i32, i64, round_up, u8, u32, u64, void


class Extent(Struct):
    start: u64
    size: u64


class Launch(Struct):
    """One run of a kernel. Its arguments follow this record."""

    entry: Func[[Ptr[Worker], u64], None]
    # The addresses of the variables and strings that the kernel names.
    statics: Ptr[u64]
    # Where each shared array lies in a worker's scratch memory.
    shared: Ptr[Extent]
    # A byte for each site, with a bit for each kind of finding that has been reported there.
    reported: Ptr[u8]
    variant: u64
    # The scratch memory holds the shared arrays, then private memory, then dynamic shared memory.
    private: Extent
    dynamic_shared_offset: u64
    shared_count: u32
    device: i32
    workers: u32
    block: Array[u32, 3]
    groups: u32
    # A group's number, shifted right by this, is its wavefront's.
    wave_shift: u32
    # Any argument bytes past these are the extents of Python's arrays, one for each pointer parameter.
    parameter_bytes: u32
    polls: bool
    # The fields from here on differ between launches of one variant.
    order: Ptr[void]
    dynamic_shared_bytes: u64
    argument_bytes: u32
    grid: Array[u32, 3]
    blocks: u64
    chunk: u64
    # Workers write these, so they have a cache line of their own.
    next_block: u64 = at(192)
    # Counted only if the kernel polls, where it shows that waiting is not in vain.
    finished_blocks: u64
    error: i32
    arrived: u32
    grid_phase: u32
    # Threads that were started for one block of this launch, and have not finished.
    extra_workers: u32
    end: u8 = at(255)


class Group(Struct):
    """What --check knows of a group."""

    # The lanes that came to its last barrier, and where the others were first missing.
    present: u64
    missed_site: i32
    epoch: u32
    # Its last two barriers, by the parity of their epochs.
    sites: Array[i32, 2]
    follows_waves: bool


class Deferred(Struct):
    """An object whose atomic additions wait in a copy."""

    start: u64
    size: u64
    is_float: bool
    unit: i32


DEFERRED_TYPES = {i32, u32, i64, u64, f32, f64}
MOST_DEFERRED, MOST_DEFERRED_BYTES = 4, 1 << 20
SETTLED_READS = 2048


class Worker(Struct):
    launch: Ptr[Launch]
    # Room for the launches that this worker's own thread starts.
    own_launch: Ptr[Launch]
    scratch: Ptr[void]
    scratch_bytes: u64
    block: Array[u32, 3]
    group: u32
    stack: Extent
    # The part of the stack that the kernel's own locals are in.
    frames: Extent
    # Ordinary host memory that this launch was found to use.
    host: Extent
    host_is_writable: bool
    spins: u64
    finished_seen: u64
    # Where groups take turns: why the last one stopped, and the sums of `syncthreads_count`.
    frame: Ptr[void]
    stopped: u8
    counting: i32
    counted: i32
    jump_buffer: Array[u64, 64]
    copies: u64
    deferred: Array[Deferred, MOST_DEFERRED]
    # The rest is for --check. An epoch counts barriers.
    serial: u64
    epoch: u32
    last_site: i32
    this_site: i32
    follows_blocks: bool
    groups: Array[Group, 128]
    # Goes up at every block, barrier and write.
    interval: u64
    # Reads that need no second look in the same interval: an address with its size, and the interval.
    settled: Array[u64, SETTLED_READS, 2]


# At both ends of the scratch memory, for the idle lanes of a vector that reaches past a shared array.
SCRATCH_MARGIN = 128 * 1024
# The most alignment that a vector of lanes can need.
FRAME_ALIGN = 1024
FINISHED, AT_BARRIER, AT_GRID_BARRIER, POLLING = range(4)


def offset_of(record: type[Struct], field: str) -> int:
    return record.__ctype__.fields[field].offset


ARGUMENTS_OFFSET = Launch.__ctype__.size
MOST_ARGUMENT_BYTES = 1 << 16
# How much of a launch's record Python fills in.
REQUEST_BYTES = offset_of(Launch, "blocks")


# A site's number holds its index, then whether it writes, then the size of its access.
SITE_INDEX_SHIFT = 6
SITE_WRITES = 32
# How --check is to treat an access. UNCHANGED marks a write of the value that was there already.
WRITES, IS_ATOMIC, ACQUIRES, NEEDS_VALUE, UNCHANGED = 1, 2, 4, 8, 16


class Site(NamedTuple):
    """A place in a kernel that can be reported."""

    # read, write, update, or the kind of a fault.
    action: str
    location: Location | None
    # For an access, the bytes that each thread touches; `text` names the object, if it is known.
    size: int = 0
    text: str = ""
    # The size of a local array, whose addresses mean nothing outside the kernel.
    local_size: int | None = None


Dimensions = tuple[int, int, int]
# A smaller launch is over sooner than other code could be compiled for it.
_MOST_WASTED_THREADS = 1 << 18


class Layout(NamedTuple):
    """Thread (x, y, z) is lane number `x + row * (y + block.y * z)`, counted through the groups."""

    block: Dimensions
    width: int
    # The block's x size, or more, where idle lanes keep a group from straddling two rows.
    row: int
    warp_size: int
    # Whether an index may pass 2**31. If none can, more is known of each.
    huge: bool = False
    # How many of the block's sides only the launch knows: 0, 1 or 3. `block` is then the longest row.
    open_axes: int = 0
    # The axis, if any, along which lanes run on into the next block. It takes the place of x above. The
    # grid's rows are cut into groups, and a block runs those that start within it.
    spans: int | None = None

    @property
    def rows(self) -> int:
        """In each plane of the block."""
        return self.block[0 if self.spans == 1 else 1]

    @property
    def lanes(self) -> int:
        return self.row * self.rows * self.block[2]

    @property
    def groups(self) -> int:
        return -(-self.lanes // self.width)

    def thread(self, lane: int) -> Dimensions:
        return lane % self.row, lane // self.row % self.rows, lane // self.row // self.rows

    def locate(self, block: Sequence[int], lane: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The block and the thread that a lane stands for, while a worker runs `block`."""
        blocks, threads = list(block), list(self.thread(lane))
        if (axis := self.spans) is not None:
            side, (column, threads[1 - axis]) = self.block[axis], threads[:2]
            blocks[axis], threads[axis] = divmod(round_up(block[axis] * side, self.width) + column, side)
        return tuple(blocks), tuple(threads)

    def wastes_lanes(self, grid: Dimensions) -> bool:
        """Whether lanes span blocks, but the grid is a long strip across them that fills few of each group."""
        if self.spans is None or grid[self.spans] * self.block[self.spans] * 4 > self.width:
            return False
        return prod(grid) * prod(self.block) > _MOST_WASTED_THREADS

    def most_blocks(self, axis: int) -> int:
        """The longest side of a grid that is not huge."""
        return (2**31 - 1) // round_up(self.block[0 if self.open_axes else axis], self.width) - 1


class Options(NamedTuple):
    # A side of 0 is left open, so that one compilation serves many shapes.
    block: Dimensions
    warp_size: int
    # The lanes in a group, unless the kernel or the block's shape calls for another number.
    lanes: int
    huge: bool = False
    check: bool = False
    bounds: bool = True


def function_address(function: Function) -> int:
    """What a device function pointer holds. It is the same in every kernel and every run, and even."""
    python = function.python
    name = f"{python.__globals__.get('__name__')} {python.__qualname__} {python.__code__.co_firstlineno}"
    return 0x7E << 56 | zlib.crc32(name.encode(errors="surrogatepass")) << 4
