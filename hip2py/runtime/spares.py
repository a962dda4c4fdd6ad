"""Freed device memory that is kept for a while, since new pages cost far more than clearing old ones.

The table knows it as freed, so using it is still an error.
"""

import threading

from hip2py.engine.allocations import Allocation, table
from hip2py.runtime import callsite
from hip2py.runtime.pools import Mapping

LARGEST = 32 << 20
_MOST_BYTES = 64 << 20
_MOST_SPARES = 32

_lock = threading.Lock()
_spares: list[tuple[int, Allocation, Mapping]] = []  # oldest first
_bytes = 0


def keep(size: int, allocation: Allocation, mapping: Mapping) -> None:
    """`size` is the allocation's, in whole pages."""
    global _bytes
    with _lock:
        table.remember_freed(allocation, callsite.origin())
        _spares.append((size, allocation, mapping))
        _bytes += size
        while _bytes > _MOST_BYTES or len(_spares) > _MOST_SPARES:
            _remove(0).unmap()


def take(size: int) -> Mapping | None:
    with _lock:
        for index, spare in enumerate(_spares):
            if spare[0] == size:
                return _remove(index)
    return None


def _remove(index: int) -> Mapping:
    global _bytes
    size, allocation, mapping = _spares.pop(index)
    _bytes -= size
    table.forget_freed(allocation)
    return mapping
