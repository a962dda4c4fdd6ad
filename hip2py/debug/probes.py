"""The kernel code that tells the debugger where the followed thread is."""

from __future__ import annotations

from hip2py.lang.functions import device, extern
from hip2py.lang.library.block import thread_in_block
from hip2py.lang.primitives import atomicCAS, blockIdx, gridDim
from hip2py.lang.records import Struct
from hip2py.lang.types import Ptr, i32, u64
from hip2py.lang.variables import device_var, shared

CALL, LINE, RETURN, BREAK = range(4)
MOST_THREADS = 1024
# In place of a thread's identity: whichever first reaches a `breakpoint()`.
ANYONE = 2**64 - 1


class Activation(Struct):
    """One call of a function by one thread. The address of each of its variables follows."""

    caller: u64
    site: u64


followed = device_var(u64)
innermost = shared(u64, MOST_THREADS)


@extern("hip2py_debug")
def notify(event: i32, activation: Ptr[Activation]) -> None: ...


@device
def identity() -> u64:
    block = (u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x
    return block * MOST_THREADS + u64(thread_in_block())


@device
def tell(event: i32, activation: Ptr[Activation]) -> None:
    if followed[0] == identity():
        notify(event, activation)


@device
def enter(activation: Ptr[Activation], site: u64, is_kernel: bool) -> None:
    activation.caller = 0 if is_kernel else innermost[thread_in_block()]
    activation.site = site
    innermost[thread_in_block()] = u64(activation)
    tell(CALL, activation)


@device
def reach(activation: Ptr[Activation], site: u64) -> None:
    activation.site = site
    tell(LINE, activation)


@device
def leave(activation: Ptr[Activation]) -> None:
    tell(RETURN, activation)
    innermost[thread_in_block()] = activation.caller


@device
def interrupt(activation: Ptr[Activation]) -> None:
    atomicCAS(followed, ANYONE, identity())
    tell(BREAK, activation)
