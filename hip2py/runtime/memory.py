"""Takes memory from the system and enters it in the table that kernels check against."""

import mmap
import threading
from itertools import count

from hip2py.engine.allocations import MAP_NORESERVE, MOST_PADDING, Allocation, table
from hip2py.engine.settings import settings
from hip2py.lang.types import round_up
from hip2py.runtime import callsite, guard, spares
from hip2py.runtime.devices import Device
from hip2py.runtime.interface import hip, libc
from hip2py.runtime.pools import Mapping, Pool
from hip2py.runtime.status import INVALID_VALUE, HipError, require

ALIGNMENT = 256
PAGE = mmap.PAGESIZE
READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
NO_ACCESS = 0
MAP_FIXED = 0x10
HOST_KINDS = ("pinned", "registered")
_MAP_FAILED = 2**64 - 1
_HUGE_PAGE = 2 << 20
_LEAST_GAP = 64 << 10
_MADV_POPULATE_WRITE = 23
# Beyond this much, memory takes pages only as it is used: a program may allocate far more than it touches.
_MOST_POPULATED = 128 << 20

_numbers = count(1)
_accounts = threading.Lock()


class Block:
    """What the runtime knows about an allocation, beyond what kernels need."""

    def __init__(self, device: Device, flags: int = 0) -> None:
        self.device = device
        self.users = {device}  # the devices whose unfinished work a free must wait for
        self.flags = flags
        self.number = next(_numbers)
        self.mapping: Mapping | None = None  # if it is ours to unmap
        self.pool: Pool | None = None
        self.in_graph = False  # a graph allocates it again, at the same address, on every launch
        self.synchronous = 0
        self.advice: dict[object, list[tuple[int, int, int]]] = {}


def reserve(length: int, protection: int, address: int = 0) -> int:
    """Address space, which takes memory only as it is touched."""
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE | (MAP_FIXED if address else 0)
    start = int(libc.mmap(address, length, protection, flags, -1, 0)) if length < 2**63 else _MAP_FAILED
    require(start != _MAP_FAILED, hip.hipErrorOutOfMemory)
    return start


def _map(size: int, skew: int) -> Mapping:
    # A pointer that is biased outside its allocation must not land in another.
    gap = round_up(max(size // 2, _LEAST_GAP), PAGE)
    unit = _HUGE_PAGE if size >= 2 * _HUGE_PAGE else PAGE
    length = round_up(size, PAGE) + unit + PAGE + 2 * gap
    base = reserve(length, READ_WRITE)
    start = round_up(base + gap, unit)
    if unit == _HUGE_PAGE:
        libc.madvise(start, round_up(size, PAGE), mmap.MADV_HUGEPAGE)
    return Mapping(base, length, start + skew, gap)


def _reuse(size: int, skew: int) -> Mapping | None:
    if spare := spares.take(round_up(size, PAGE)):
        start = spare.start - spare.start % PAGE + skew
        libc.memset(start, 0, size + MOST_PADDING)  # Programs rely on zeros without knowing it.
        return Mapping(spare.base, spare.length, start, spare.gap)
    return None


def allocate(size: int, kind: str, device: Device, flags: int = 0, pool: Pool | None = None) -> Allocation:
    require(device.used_bytes + size <= device.memory_bytes, hip.hipErrorOutOfMemory)
    block = Block(device, flags)
    # Arrays that all began on a page would compete for the same sets of the CPU's caches.
    skew = block.number * 5 * ALIGNMENT % PAGE if kind == "device" else 0
    mapping = (pool and pool.take(size)) or device.map(size, kind) or _reuse(size, skew)
    if mapping is None:
        mapping = _map(size, skew)
        if size <= spares.LARGEST and device.used_bytes <= _MOST_POPULATED and kind not in HOST_KINDS:
            # One call maps pages much faster than a fault on each does.
            libc.madvise(mapping.start - skew, size + skew, _MADV_POPULATE_WRITE)
    block.mapping, block.pool = mapping, pool
    allocation = enter(Allocation(mapping.start, size, kind, callsite.origin(), block, mapping.gap))
    if settings.check and kind == "device":
        guard.watch(allocation)
    return allocation


def enter(allocation: Allocation) -> Allocation:
    table.add(allocation)
    _account(allocation, allocation.size)
    return allocation


def release(allocation: Allocation) -> None:
    with _accounts:
        require(table.find(allocation.start) is allocation)  # Another thread may have been first.
        table.remove(allocation.start)
    _account(allocation, -allocation.size)
    block = block_of(allocation)
    if block.mapping and not block.in_graph:
        if settings.check:
            guard.forget(allocation)
            table.remember_freed(allocation, callsite.origin())
            # The addresses stay taken, so that a stale pointer never becomes valid again.
            reserve(block.mapping.length, NO_ACCESS, block.mapping.base)
        elif block.pool:
            block.pool.keep(block.mapping, allocation.size)
        elif (
            allocation.kind == "device"
            and allocation.size <= spares.LARGEST
            and type(block.mapping) is Mapping
        ):
            spares.keep(round_up(allocation.size, PAGE), allocation, block.mapping)
        else:
            block.mapping.unmap()


def _account(allocation: Allocation, change: int) -> None:
    block = block_of(allocation)
    with _accounts:
        if allocation.kind not in HOST_KINDS:
            block.device.used_bytes += change
        if block.pool:
            block.pool.account(change)


def block_of(allocation: Allocation) -> Block:
    block = allocation.owner
    assert isinstance(block, Block)
    return block


def owned() -> list[Allocation]:
    """What the program allocated through the runtime, and has not freed."""
    return [allocation for allocation in table if isinstance(allocation.owner, Block)]


def holding(address: int, *kinds: str, error: int = INVALID_VALUE) -> Allocation:
    allocation = table.find(address)
    if allocation is None or (kinds and allocation.kind not in kinds):
        raise HipError(error)
    return allocation
