"""A worker's own copies of the objects that a kernel only adds to. `hip2py.lower.deferring` finds them."""

from typing import TypeVar

from hip2py.engine.native.system import map_zeros
from hip2py.lang.functions import device
from hip2py.lang.primitives import addr, atomicAdd
from hip2py.lang.types import Ptr, f32, f64, i32, sizeof, u32, u64
from hip2py.lower.abi import MOST_DEFERRED, MOST_DEFERRED_BYTES, Worker

T = TypeVar("T")
_LINE = 64
# The whole copy is searched at the end, which must cost less than the launch.
_BYTES_A_THREAD = 16
_ALWAYS_WORTH_IT = 4096


@device
def hip2py_defer(worker: Ptr[Worker], number: i32, start: u64, size: u64, is_float: i32, unit: i32) -> u64:
    """How far the copy lies from the object, or 0 if there is none."""
    launch, sums = worker.launch, addr(worker.deferred[number])
    threads = launch.blocks * launch.block[0] * launch.block[1] * launch.block[2]
    if not size or size > min(
        max(threads * _BYTES_A_THREAD, _ALWAYS_WORTH_IT), MOST_DEFERRED_BYTES - 2 * _LINE
    ):
        return 0
    if not worker.copies:
        worker.copies = u64(map_zeros(MOST_DEFERRED * MOST_DEFERRED_BYTES))
    if not worker.copies:
        return 0
    sums.start, sums.size = start - start % _LINE, size + start % _LINE
    sums.is_float, sums.unit = is_float != 0, unit
    return worker.copies + u64(number) * MOST_DEFERRED_BYTES - sums.start


@device
def _move_line(target: Ptr[T], source: Ptr[T]) -> None:
    for index in range(_LINE // sizeof(source[0])):
        if source[index] != 0:
            atomicAdd(addr(target[index]), source[index])
        source[index] = 0


@device
def settle(worker: Ptr[Worker]) -> None:
    """Make the additions, and leave the copies empty."""
    for number in range(MOST_DEFERRED):
        sums = addr(worker.deferred[number])
        for offset in range(u64(0), sums.size, _LINE):
            target, source = sums.start + offset, worker.copies + u64(number) * MOST_DEFERRED_BYTES + offset
            bits = u64(0)
            for index in range(_LINE // 8):
                bits |= Ptr[u64](source)[index]
            if not bits:
                continue
            if sums.is_float and sums.unit == 4:
                _move_line(Ptr[f32](target), Ptr[f32](source))
            elif sums.is_float:
                _move_line(Ptr[f64](target), Ptr[f64](source))
            elif sums.unit == 4:
                _move_line(Ptr[u32](target), Ptr[u32](source))
            else:
                _move_line(Ptr[u64](target), Ptr[u64](source))
        sums.size = 0
