"""Puts the runtime's copies and fills in a stream of the card."""

from typing import Any

from hip2py.cuda.driver import checked, cu
from hip2py.runtime.transfers import Copy, Fill, merged


def copy(operation: Copy, stream: Any) -> None:
    target, source = operation.target, operation.source
    width, height, depth = merged(operation.extent, target, source)
    for z in range(depth):
        to, start = target.moved(0, 0, z).address, source.moved(0, 0, z).address
        if height == 1:
            checked(cu.cuMemcpyAsync(to, start, width, stream))
            continue
        plane = cu.CUDA_MEMCPY2D()
        plane.srcMemoryType = plane.dstMemoryType = cu.CUmemorytype.CU_MEMORYTYPE_UNIFIED
        plane.srcDevice, plane.srcPitch, plane.dstDevice, plane.dstPitch = start, source.row, to, target.row
        plane.WidthInBytes, plane.Height = width, height
        checked(cu.cuMemcpy2DAsync(plane, stream))


def fill(operation: Fill, stream: Any) -> None:
    target, pattern = operation.target, operation.pattern
    width, height, depth = merged(operation.extent, target)
    for z in range(depth):
        start = target.moved(0, 0, z).address
        if len(pattern) > 4:  # The driver fills with 32 bits at most, so each half is a column of its own.
            for half in (0, 4):
                word = int.from_bytes(pattern[half : half + 4], "little")
                checked(
                    cu.cuMemsetD2D32Async(start + half, len(pattern), word, 1, width // len(pattern), stream)
                )
            continue
        bits, value, count = 8 * len(pattern), int.from_bytes(pattern, "little"), width // len(pattern)
        if height == 1:
            checked(getattr(cu, f"cuMemsetD{bits}Async")(start, value, count, stream))
        else:
            checked(getattr(cu, f"cuMemsetD2D{bits}Async")(start, target.row, value, count, height, stream))
