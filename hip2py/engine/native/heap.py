"""malloc and free for kernels. A slot starts with its object's size, which is 0 while it is free."""

from hip2py.engine.native.bounds import judge
from hip2py.engine.native.system import sched_yield, state
from hip2py.engine.state import HEAP_CLASSES, HEAP_HEADER, HEAP_SMALLEST_BITS, HEAP_ZONE_BITS
from hip2py.lang.functions import device
from hip2py.lang.primitives import addr, atomic_store, atomicExch, clz
from hip2py.lang.types import Ptr, i32, u64
from hip2py.lower.abi import Worker


@device
def _lock() -> None:
    while atomicExch(addr(state.heap_lock), 1):
        sched_yield()


@device
def hip2py_malloc(size: u64) -> u64:
    if size == 0 or size >= (1 << HEAP_ZONE_BITS) - HEAP_HEADER:
        return 0
    bits = max(64 - clz(size + HEAP_HEADER), HEAP_SMALLEST_BITS)
    zone = bits - HEAP_SMALLEST_BITS
    _lock()
    slot = state.heap_free[zone]
    if slot:
        state.heap_free[zone] = Ptr[u64](slot)[1]
    elif state.heap_used[zone] < 1 << HEAP_ZONE_BITS:
        slot = state.heap + (u64(zone) << HEAP_ZONE_BITS) + state.heap_used[zone]
        state.heap_used[zone] += u64(1) << bits
    atomic_store(addr(state.heap_lock), 0)
    if not slot:
        return 0
    Ptr[u64](slot)[0] = size
    return slot + HEAP_HEADER


@device
def hip2py_free(worker: Ptr[Worker], site: i32, address: u64) -> None:
    if not address:
        return
    slot = Ptr[u64](address - HEAP_HEADER)
    zone = u64(slot) - state.heap >> HEAP_ZONE_BITS
    is_slot = zone < HEAP_CLASSES and (u64(slot) - state.heap) % (u64(1) << zone + HEAP_SMALLEST_BITS) == 0
    if not is_slot or not atomicExch(slot, 0):
        judge(worker, site, 0, address, 0, 0)
        return
    _lock()
    slot[1] = state.heap_free[zone]
    state.heap_free[zone] = u64(slot)
    atomic_store(addr(state.heap_lock), 0)
