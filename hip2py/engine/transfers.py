"""Has the workers copy or fill a box of memory."""

import mmap
import struct
from collections.abc import Sequence
from functools import cache

from hip2py.engine.settings import settings
from hip2py.engine.workers import pack_request, pool, request_header, this_thread
from hip2py.lang.types import round_up
from hip2py.lower.abi import Dimensions, Launch

# For less than this, a second thread costs more than it saves.
LEAST_SHARED_BYTES = 1 << 20
# Few, since the C library and the CPU both have faster ways for long stretches.
_PIECES_A_WORKER = 2

_pack_transfer = struct.Struct("<10Qi4x").pack  # a `state.Transfer`


@cache
def _header() -> bytes:
    pool().grow_to(settings.workers)
    return request_header(Launch(entry=pool().symbols["move_pieces"], workers=settings.workers))


def move(
    target: Sequence[int], source: Sequence[int], extent: Dimensions, byte: int = 0, in_order: bool = False
) -> None:
    """Each end is an address, then the steps between rows and between slices. A source at 0 fills with `byte`."""
    size = extent[0] * extent[1] * extent[2]
    pieces = 1 if in_order or size < LEAST_SHARED_BYTES else _PIECES_A_WORKER * settings.workers
    piece = round_up(-(-size // pieces), mmap.PAGESIZE)
    transfer = _pack_transfer(*target, *source, *extent, piece, byte)
    request = _header() + pack_request(0, 0, len(transfer), -(-size // piece), 1, 1) + transfer
    pool().run(this_thread.worker, request)
