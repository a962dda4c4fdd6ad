"""Voting barriers, fences and clocks."""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.primitives import blockDim, clock64, syncthreads_count, threadfence, threadIdx, trap
from hip2py.lang.types import i32, i64, u32

__all__ = """
    syncthreads_and syncthreads_or threadfence_block threadfence_system clock wall_clock64 smid
    cxa_pure_virtual cxa_deleted_virtual
""".split()


@device
def thread_in_block() -> i32:
    return i32((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)


@device
def threads_in_block() -> i32:
    return i32(blockDim.x * blockDim.y * blockDim.z)


@device
def syncthreads_and(predicate: bool) -> i32:
    return i32(syncthreads_count(not predicate) == 0)


@device
def syncthreads_or(predicate: bool) -> i32:
    return i32(syncthreads_count(predicate) != 0)


@device
def threadfence_block() -> None:
    threadfence()


@device
def threadfence_system() -> None:
    threadfence()


@device
def clock() -> i64:
    return clock64()


@device
def wall_clock64() -> i64:
    return clock64()


@device
def smid() -> u32:
    """The compute unit that runs the block. Every block reports the first."""
    return 0


@device
def cxa_pure_virtual() -> None:
    """What the vtable of an abstract class holds."""
    trap()


cxa_deleted_virtual = cxa_pure_virtual
