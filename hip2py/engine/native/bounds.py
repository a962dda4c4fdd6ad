"""Finds the object that an address is in, and handles the accesses that miss theirs."""

from hip2py.engine.native.system import longjmp, state
from hip2py.engine.state import (
    ALLOW,
    END_KERNEL,
    HEAP_CLASSES,
    HEAP_HEADER,
    HEAP_SMALLEST_BITS,
    HEAP_ZONE_BITS,
    NULL_PAGE,
    Entry,
)
from hip2py.lang.functions import device
from hip2py.lang.primitives import addr, atomic_load
from hip2py.lang.types import Ptr, Volatile, i32, sizeof, u64, u128
from hip2py.lower.abi import ARGUMENTS_OFFSET, SITE_INDEX_SHIFT, SITE_WRITES, Extent, Launch, Worker


@device
def _reaches(extent: Extent, address: u64) -> bool:
    """A pointer may stand just past the end of its object."""
    return address - extent.start <= extent.size


@device
def _in_table(address: u64) -> Entry:
    table = state.table
    entries = Ptr[Volatile[Entry]](addr(table.entries))
    while True:
        version = atomic_load(addr(table.version))
        count = atomic_load(addr(table.count))
        low, high = u64(0), count
        while low < high:
            middle = (low + high) // 2
            if entries[middle].start > address:
                low = middle + 1
            else:
                high = middle
        found = Entry(entries[low].start, entries[low].size, entries[low].padding)
        if version % 2 == 0 and atomic_load(addr(table.version)) == version:
            return found if low < count else Entry()


@device
def _in_scratch(worker: Ptr[Worker], offset: u64) -> Extent:
    launch = worker.launch
    if offset >= launch.dynamic_shared_offset:
        return Extent(launch.dynamic_shared_offset, launch.dynamic_shared_bytes)
    for index in range(launch.shared_count):
        if _reaches(launch.shared[index], offset):
            return launch.shared[index]
    return launch.private


@device
def _in_arrays(launch: Ptr[Launch], address: u64) -> Extent:
    """Views of one array may overlap or adjoin. Taking them together raises no false alarm."""
    extents = Ptr[Extent](u64(launch) + ARGUMENTS_OFFSET + launch.parameter_bytes)
    found = Extent()
    for index in range(i32(launch.argument_bytes - launch.parameter_bytes) // sizeof(Extent)):
        extent = extents[index]
        if _reaches(extent, address):
            start = min(found.start, extent.start) if found.start else extent.start
            end = max(found.start + found.size, extent.start + extent.size)
            found = Extent(start, end - start)
    return found


@device
def _nearest(worker: Ptr[Worker], address: u64) -> Extent:
    scratch, arguments = u64(worker.scratch), u64(worker.launch) + ARGUMENTS_OFFSET
    if address - scratch < worker.scratch_bytes:
        part = _in_scratch(worker, address - scratch)
        return Extent(scratch + part.start, part.size)
    if address - arguments < worker.launch.argument_bytes:
        return Extent(arguments, worker.launch.argument_bytes)
    zone = address - state.heap >> HEAP_ZONE_BITS
    if state.heap and zone < HEAP_CLASSES:
        slot = address - (address - state.heap) % (u64(1) << zone + HEAP_SMALLEST_BITS)
        return Extent(slot + HEAP_HEADER, Ptr[u64](slot)[0])
    found = _in_arrays(worker.launch, address)
    if found.start:
        return found
    found = _in_table(address)
    return found if _reaches(found, address) else worker.frames


@device
def hip2py_lookup(worker: Ptr[Worker], address: u64) -> u128:
    """The object's size and start, or 0 if there is none."""
    found = _nearest(worker, address)
    return u128(found.size) << 64 | found.start if _reaches(found, address) else 0


@device
def _holds(extent: Extent, address: u64, size: u64) -> bool:
    return address - extent.start < extent.size and extent.size - (address - extent.start) >= size


@device
def judge(worker: Ptr[Worker], site: i32, lane: i32, address: u64, start: u64, size: u64) -> bool:
    verdict = state.judge(worker, site, lane, address, start, size)
    if verdict == END_KERNEL:
        longjmp(worker.jump_buffer, 1)
    return verdict == ALLOW


@device
def hip2py_permit(worker: Ptr[Worker], site: i32, lane: i32, address: u64, start: u64, size: u64) -> i32:
    if not start and not size:
        length = site % SITE_WRITES
        found = _nearest(worker, address)
        if _holds(found, address, length):
            return True
        if _holds(worker.host, address, length) and (worker.host_is_writable or not site & SITE_WRITES):
            return True
        if _reaches(found, address) or address - u64(worker.scratch) < worker.scratch_bytes:
            start, size = found.start, found.size
    # A null pointer ends the kernel even where an overrun was reported before.
    is_known = (start or size) and (address >= NULL_PAGE or not start)
    if not is_known or not worker.launch.reported[site >> SITE_INDEX_SHIFT] & 1:
        if judge(worker, site, lane, address, start, size):
            return True
    holder = _in_table(address)
    return _holds(
        Extent(holder.start, holder.size + holder.padding), address, site % SITE_WRITES
    ) and start in (0, holder.start)


@device
def hip2py_fail(worker: Ptr[Worker], site: i32, lane: i32) -> None:
    judge(worker, site, lane, 0, 0, 0)
