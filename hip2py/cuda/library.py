"""The built-ins that a card has no instruction for."""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.library.block import thread_in_block
from hip2py.lang.primitives import atomic_load, atomicAdd, blockIdx, gridDim, syncthreads, threadfence
from hip2py.lang.types import u32
from hip2py.lang.variables import device_var

# Each kernel gets its own copy.
arrivals = device_var(u32)


@device
def grid_barrier() -> None:
    """The blocks' shares add up to 2**31, so the last to arrive flips the top bit, and none must reset it."""
    syncthreads()
    if thread_in_block() == 0:
        others = gridDim.x * gridDim.y * gridDim.z - 1
        threadfence()
        before = atomicAdd(arrivals, u32(1) if blockIdx.x | blockIdx.y | blockIdx.z else 0x80000000 - others)
        while (atomic_load(arrivals) ^ before) >> 31 == 0:
            pass
    syncthreads()
