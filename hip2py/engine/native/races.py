"""Finds races, reads of uninitialised memory and divergent barriers. `hip2py.engine.cells` has the format."""

from hip2py.engine.cells import (
    ATOMIC,
    BYTES_SHIFT,
    CHUNK_BITS,
    CHUNKS,
    DIVERGENCE,
    EPOCH_SHIFT,
    LAST_EPOCH,
    LAST_SITE,
    RACE,
    READ_CELLS,
    SERIAL_SHIFT,
    SERIALS,
    SITE_SHIFT,
    UNINITIALIZED,
    WAVE_SHIFT,
    WHOLE_WORD,
    Order,
    Viewpoint,
    Watch,
)
from hip2py.engine.native.system import map_zeros, munmap
from hip2py.lang.functions import device
from hip2py.lang.primitives import addr, atomicCAS, ctz
from hip2py.lang.types import Ptr, i32, u64, void
from hip2py.lang.variables import device_var
from hip2py.lower.abi import (
    ACQUIRES,
    IS_ATOMIC,
    NEEDS_VALUE,
    SETTLED_READS,
    SITE_INDEX_SHIFT,
    SITE_WRITES,
    UNCHANGED,
    WRITES,
    Worker,
)

watch = device_var(Watch)

_CHUNK_BYTES = 1 << CHUNK_BITS
_CELL_BYTES = READ_CELLS * 16


@device
def _cells_at(address: u64) -> Ptr[u64]:
    slot = addr(watch.chunks[address >> CHUNK_BITS])
    if not slot[0]:
        fresh = u64(map_zeros(_CELL_BYTES))
        if not fresh:
            return None
        if atomicCAS(slot, 0, fresh):
            munmap(Ptr[void](fresh), _CELL_BYTES)
    return Ptr[u64](slot[0]) + (address % _CHUNK_BYTES >> 2)


@device
def _may_overlap(view: Ptr[Viewpoint], horizon: u64, cell: u64) -> bool:
    """With no branches, so that a loop over cells becomes vector code."""
    differs = cell ^ view.cell
    other_block = (differs >> SERIAL_SHIFT != 0) & (cell >> SERIAL_SHIFT >= horizon)
    return other_block | ((differs >> EPOCH_SHIFT == 0) & (differs >> WAVE_SHIFT != 0))


@device
def _races(view: Ptr[Viewpoint], horizon: u64, cell: u64, touched: u64) -> bool:
    if not _may_overlap(view, horizon, cell) or not cell >> BYTES_SHIFT & touched:
        return False
    serial, order = cell >> SERIAL_SHIFT, view.order
    if serial == view.cell >> SERIAL_SHIFT:
        return not view.follows_waves and cell >> EPOCH_SHIFT & LAST_EPOCH != LAST_EPOCH
    if view.follows_blocks:
        return False
    for index in range(order.unordered_count):
        if serial - order.unordered[index].start < order.unordered[index].size:
            return True
    return serial - order.first_serial < order.blocks


@device
def _examine(view: Ptr[Viewpoint], horizon: u64, cells: Ptr[u64], touched: u64, address: u64) -> None:
    written, read = cells[0], cells[READ_CELLS]
    known = written & WHOLE_WORD
    if view.is_shared and (written ^ view.cell) >> SERIAL_SHIFT:
        known = 0
    culprit = u64(view.how & NEEDS_VALUE != 0 and touched & ~known != 0)
    # An atomic races only with a plain write: reading first is how a compare-and-swap loop starts.
    plain_write = view.how & (WRITES | IS_ATOMIC | UNCHANGED) == WRITES
    if (
        not view.how & UNCHANGED
        and (plain_write or not written & ATOMIC)
        and _races(view, horizon, written, touched)
    ):
        culprit = written
    elif plain_write and _races(view, horizon, read, touched):
        culprit = read
    if culprit and view.culprit <= 1 and culprit != view.culprit:
        view.culprit, view.address = culprit, address
    if view.how & WRITES:
        cells[0] = view.cell | touched << BYTES_SHIFT | touched | known
    elif not view.how & IS_ATOMIC and not _may_overlap(view, horizon, read):
        cells[READ_CELLS] = view.cell | touched << BYTES_SHIFT


@device
def _passes_quickly(view: Ptr[Viewpoint], horizon: u64, cells: Ptr[u64], count: u64) -> bool:
    """Record an access to whole words, unless one of them needs a closer look."""
    own = view[0]
    mine = own.cell | WHOLE_WORD << BYTES_SHIFT
    doubts = u64(0)
    if own.how & WRITES:
        for i in range(count):
            doubts |= u64(
                _may_overlap(addr(own), horizon, cells[i])
                | _may_overlap(addr(own), horizon, cells[READ_CELLS + i])
            )
        if doubts or own.how & NEEDS_VALUE:
            return False
        for i in range(count):
            cells[i] = mine | WHOLE_WORD
        return True
    recent = u64(0)
    stale = u64(-1) << SERIAL_SHIFT if own.is_shared else 0
    for i in range(count):
        cell = cells[i]
        recent |= u64((cell ^ mine) >> EPOCH_SHIFT == 0)
        doubts |= u64(_may_overlap(addr(own), horizon, cell)) | (~cell & WHOLE_WORD) | (cell ^ mine) & stale
    if doubts:
        return False
    view.is_settled = not recent and not own.how & IS_ATOMIC
    if not own.how & IS_ATOMIC:
        for i in range(count):
            if not _may_overlap(addr(own), horizon, cells[READ_CELLS + i]):
                cells[READ_CELLS + i] = mine
    return True


@device
def touch(view: Ptr[Viewpoint], address: u64, size: u64) -> None:
    # Another block's shared memory is other memory, though it had the same addresses.
    horizon = SERIALS if view.is_shared else view.order.horizon
    end = address + size
    while address < end and address >> CHUNK_BITS < CHUNKS:
        stop = min(end, (address | _CHUNK_BYTES - 1) + 1)
        cells = _cells_at(address)
        if cells and (
            (address | stop) % 4 or not _passes_quickly(view, horizon, cells, (stop - address) // 4)
        ):
            while address < stop:
                length = min(4 - address % 4, stop - address)
                _examine(view, horizon, cells, (u64(1) << length) - 1 << address % 4, address)
                address += length
                cells += 1
        address = stop


@device
def forget(address: u64, size: u64, keep: u64, put: u64) -> None:
    """Change every write cell of a range, and empty the read cells."""
    for word in range(address & ~3, address + size, 4):
        if cells := _cells_at(word):
            cells[0] = cells[0] & keep | put
            cells[READ_CELLS] = 0


@device
def hip2py_begin_block(worker: Ptr[Worker]) -> None:
    grid, order = worker.launch.grid, Ptr[Order](worker.launch.order)
    index = (u64(worker.block[2]) * grid[1] + worker.block[1]) * grid[0] + worker.block[0]
    worker.serial = order.first_serial + index % order.blocks
    worker.follows_blocks = False
    worker.epoch = 0
    worker.interval += 1
    for group in range(worker.launch.groups):
        worker.groups[group].epoch = 0
        worker.groups[group].present = u64(-1)
        worker.groups[group].follows_waves = False


@device
def hip2py_observe(worker: Ptr[Worker], site: i32, how: i32, lane: i32, address: u64, size: u64) -> None:
    launch, group = worker.launch, addr(worker.groups[worker.group])
    settled = addr(worker.settled[(address >> 2 ^ address >> 13) % SETTLED_READS][0])
    span, interval = size << 48 | address, worker.interval
    worker.interval += u64(how & WRITES)
    if how == NEEDS_VALUE and settled[0] == span and settled[1] == interval:
        return
    offset = address - u64(worker.scratch)
    if (
        address - worker.stack.start < worker.stack.size
        or offset - launch.private.start < launch.private.size
    ):
        return
    is_shared = offset < worker.scratch_bytes
    if how & ACQUIRES:
        group.follows_waves = True
        worker.follows_blocks |= not is_shared
    cell = worker.serial << SERIAL_SHIFT | u64(min(group.epoch, LAST_EPOCH)) << EPOCH_SHIFT
    cell |= (
        u64(worker.group >> launch.wave_shift) << WAVE_SHIFT
        | u64(min(site >> SITE_INDEX_SHIFT, LAST_SITE)) << SITE_SHIFT
    )
    cell |= ATOMIC if how & IS_ATOMIC else 0
    view = Viewpoint(
        cell, how, Ptr[Order](launch.order), is_shared, worker.follows_blocks, group.follows_waves
    )
    touch(addr(view), address, size)
    if view.is_settled:
        settled[0], settled[1] = span, interval
    kind = UNINITIALIZED if view.culprit == 1 else RACE
    if view.culprit and not launch.reported[site >> SITE_INDEX_SHIFT] & 2 << kind:
        lane += i32((view.address - address) // (site % SITE_WRITES))
        watch.tell(worker, site, lane, kind, view.address, view.culprit)


@device
def hip2py_arrive(worker: Ptr[Worker], site: i32, lanes: u64, is_grid: i32) -> None:
    """A thread may end without coming to a barrier, but not miss one and then come to another."""
    group = addr(worker.groups[worker.group])
    if lanes & ~group.present:
        watch.tell(worker, group.missed_site, ctz(lanes & ~group.present), DIVERGENCE, 0, 0)
    elif group.epoch + 1 < worker.epoch:
        watch.tell(worker, worker.last_site, ctz(lanes), DIVERGENCE, 0, 0)
    elif group.epoch and group.sites[group.epoch % 2] != site:
        # Groups may pair up different barriers, but this one has now come to where another just was.
        for other in range(worker.launch.groups):
            there = addr(worker.groups[other])
            if there.epoch >= group.epoch and there.sites[group.epoch % 2] == site:
                watch.tell(worker, group.sites[group.epoch % 2], ctz(lanes), DIVERGENCE, 0, 0)
                break
    if group.present & ~lanes:
        group.missed_site = site
    group.present = lanes
    group.epoch = max(group.epoch + 1, worker.epoch)
    group.sites[group.epoch % 2] = site
    group.follows_waves = False
    if group.epoch > worker.epoch:
        worker.last_site, worker.this_site = worker.this_site, site
    worker.epoch = group.epoch
    worker.interval += 1
    worker.follows_blocks |= is_grid != 0
