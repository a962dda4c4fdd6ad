"""Under --check, makes device memory unreadable whenever no device work is running.

The host then faults when it touches that memory, and `crashes` turns the fault into a finding.
"""

import mmap
import os
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from hip2py.engine.allocations import Allocation
from hip2py.runtime import callsite
from hip2py.runtime.interface import libc

_ALWAYS_CLOSED_VISITS = 16
# MPI reads and writes device memory by ways of its own, some of them system calls.
_SHARED_WITH_MPI = any(name in os.environ for name in ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE"))

_lock = threading.RLock()
_open: dict[int, Allocation] = {}
_closed: dict[int, Allocation] = {}
_visits: Counter[Hashable] = Counter()
_working = 0


def _take_as_written(allocation: Allocation) -> None:
    from hip2py.engine import watch

    watch.current.moment = None
    watch.watcher().transfer([(allocation.start, allocation.size, True)], lambda: None)


def let_host_in(allocation: Allocation) -> None:
    """After one report, the program goes on as if the host were allowed there."""
    open_all()
    _take_as_written(allocation)


def watch(allocation: Allocation) -> None:
    if _SHARED_WITH_MPI:
        _take_as_written(allocation)
        return
    with _lock:
        _open[allocation.start] = allocation


def forget(allocation: Allocation) -> None:
    with _lock:
        _open.pop(allocation.start, None)
        _closed.pop(allocation.start, None)


def watches(allocation: Allocation) -> bool:
    return allocation.start in _open or allocation.start in _closed


def _move(source: dict[int, Allocation], target: dict[int, Allocation], protection: int) -> None:
    while source:
        start, allocation = source.popitem()
        target[start] = allocation
        libc.mprotect(start - start % mmap.PAGESIZE, allocation.size + start % mmap.PAGESIZE, protection)


def open_all() -> None:
    with _lock:
        _move(_closed, _open, mmap.PROT_READ | mmap.PROT_WRITE)


@contextmanager
def device_at_work() -> Iterator[None]:
    global _working
    with _lock:
        _working += 1
        open_all()
    try:
        yield
    finally:
        with _lock:
            _working -= 1


def closing_after(call: Callable[..., Any]) -> Callable[..., Any]:
    """Closing costs time for every page in use, so a call in a long loop closes less and less often."""

    def guarded(*arguments: Any) -> Any:
        result = call(*arguments)
        if _open and not _working:
            with _lock:
                site = callsite.sites.current()
                _visits[site] += 1
                if not _working and (
                    _visits[site] <= _ALWAYS_CLOSED_VISITS or _visits[site].bit_count() == 1
                ):
                    _move(_open, _closed, 0)
        return result

    return guarded
