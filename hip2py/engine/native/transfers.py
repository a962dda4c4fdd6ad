"""Copies and fills, in the form of a kernel: each block moves one piece of the box's bytes."""

from hip2py.engine.state import Transfer
from hip2py.lang.functions import device
from hip2py.lang.primitives import memmove, memset
from hip2py.lang.types import Ptr, u64, void
from hip2py.lower.abi import ARGUMENTS_OFFSET, Worker


@device
def move_pieces(worker: Ptr[Worker], pieces: u64) -> None:
    box = Ptr[Transfer](u64(worker.launch) + ARGUMENTS_OFFSET)[0]
    first = worker.block[0] * box.piece
    left = min(pieces * box.piece, box.width * box.height * box.depth - first)
    x, y, z = first % box.width, first // box.width % box.height, first // box.width // box.height
    while left:
        size = min(box.width - x, left)
        target = Ptr[void](box.target.address + x + y * box.target.row + z * box.target.slice)
        if box.source.address:
            source = Ptr[void](box.source.address + x + y * box.source.row + z * box.source.slice)
            memmove(target, source, size)
        else:
            memset(target, box.byte, size)
        left -= size
        x = 0
        y += 1
        if y == box.height:
            y = 0
            z += 1
