"""The one record through which Python and the compiled support code talk."""

from __future__ import annotations

from hip2py.lang.records import Struct, at
from hip2py.lang.types import Array, Func, Ptr, i32, u32, u64
from hip2py.lower.abi import Extent, Launch, Worker

# A pointer below this address is null, with some offset added.
NULL_PAGE = 4096

# What the engine answers about an access outside its guard.
REFUSE, ALLOW, END_KERNEL = range(3)

# The device heap has a zone for each power of two, so an address alone gives its object.
HEAP_CLASSES = 24
HEAP_ZONE_BITS = 28
HEAP_SMALLEST_BITS = 5
HEAP_HEADER = 16


class Entry(Extent):
    padding: u64


class AllocationTable(Struct):
    version: u64
    count: u64
    # Highest first, and as many as `count`.
    entries: Array[Entry, 0] = at(24)


class BoxEnd(Struct):
    address: u64
    row: u64
    slice: u64


class Transfer(Struct):
    """The arguments of a copy, or of a fill if the source's address is 0."""

    target: BoxEnd
    source: BoxEnd
    width: u64
    height: u64
    depth: u64
    # How many bytes each block moves.
    piece: u64
    byte: i32


class State(Struct):
    table: Ptr[AllocationTable]
    # Takes the worker, the site, the lane, the address and the guard's start and size.
    judge: Func[[Ptr[Worker], i32, i32, u64, u64, u64], i32]
    add_worker: Func[[Ptr[Worker]], i32]
    heap: u64
    heap_lock: u32 = at(64)
    heap_used: Array[u64, HEAP_CLASSES]
    heap_free: Array[u64, HEAP_CLASSES]
    # The launch that the pool is working on, and how many have been offered to it.
    job: Ptr[Launch] = at(512)
    offers: u32
    sleepers: u32
    pool_taken: u32
    busy: u32 = at(576)
