"""What --check remembers about memory.

Each aligned 4-byte word has two 64-bit cells, for its last write and for one read. From the top,
a cell holds the block's serial number, how many barriers the block had passed, the wavefront, the site,
whether the access was atomic, and which of the word's bytes it touched. The lowest bits of a write cell
say which bytes have ever been written.
"""

from __future__ import annotations

from hip2py.lang.records import Struct
from hip2py.lang.types import Array, Func, Ptr, i32, u64
from hip2py.lower.abi import Extent, Worker

SERIAL_SHIFT, EPOCH_SHIFT, WAVE_SHIFT, SITE_SHIFT, BYTES_SHIFT = 34, 24, 19, 9, 4
ATOMIC = 1 << 8
WHOLE_WORD = 0xF
SERIALS = 1 << 64 - SERIAL_SHIFT
# Later epochs and higher sites all get these last numbers.
LAST_EPOCH = LAST_SITE = 1023
WAVES = 32

# Cells are mapped a chunk of the address space at a time.
CHUNK_BITS = 30
CHUNKS = 1 << 47 - CHUNK_BITS
# From a write cell to its read cell. The odd lines keep the two out of the same cache set.
READ_CELLS = (1 << CHUNK_BITS - 2) + 200

RACE, UNINITIALIZED, DIVERGENCE = range(3)


class Order(Struct):
    """Where a launch or a copy stands among the others."""

    first_serial: u64
    blocks: u64
    # Everything with a lower serial number has certainly finished.
    horizon: u64
    # The serial numbers of the earlier work that nothing orders before this.
    unordered: Ptr[Extent]
    unordered_count: u64


class Viewpoint(Struct):
    """One access, and what it is ordered after."""

    cell: u64
    how: i32
    order: Ptr[Order]
    is_shared: bool
    # After reading a flag or taking a lock, a thread may touch what others left for it.
    follows_blocks: bool
    follows_waves: bool
    # The first thing found wrong: a cell that races, or 1 for bytes never written.
    culprit: u64
    address: u64
    # Whether this was a read of what no wavefront has written since the last barrier.
    is_settled: bool


class Watch(Struct):
    # Takes the worker, the site, the lane, the kind of finding, the address and the other access's cell.
    tell: Func[[Ptr[Worker], i32, i32, i32, u64, u64], None]
    chunks: Array[u64, CHUNKS]
