"""How many blocks the emulated device would hold at once."""

from hip2py.engine.settings import settings
from hip2py.lang.types import round_up
from hip2py.runtime.devices import thread
from hip2py.runtime.launch import Shape
from hip2py.runtime.properties import BLOCKS_PER_MULTIPROCESSOR, THREADS_PER_MULTIPROCESSOR, multiprocessors
from hip2py.target import SHARED_BYTES_PER_BLOCK


def blocks_per_multiprocessor(shape: Shape, dynamic_shared_bytes: int) -> int:
    if (measured := thread.device.blocks_per_multiprocessor(shape, dynamic_shared_bytes)) is not None:
        return measured
    threads = round_up(shape.block[0] * shape.block[1] * shape.block[2], settings.warp_size)
    shared = max(shape.variant.static_shared_bytes + dynamic_shared_bytes, 1)
    return int(
        min(
            THREADS_PER_MULTIPROCESSOR // threads, SHARED_BYTES_PER_BLOCK // shared, BLOCKS_PER_MULTIPROCESSOR
        )
    )


def resident_blocks(shape: Shape, dynamic_shared_bytes: int) -> int:
    return blocks_per_multiprocessor(shape, dynamic_shared_bytes) * multiprocessors()
