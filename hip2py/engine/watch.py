"""The kernel side of --check: orders launches and copies, and describes what the watching code finds."""

from __future__ import annotations

import ctypes
import threading
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Mapping
from ctypes import CFUNCTYPE, c_int32, c_uint64, c_void_p
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hip2py.check.report import Finding, report
from hip2py.engine import cells, faults
from hip2py.engine.allocations import Origin, table, untouched_memory
from hip2py.engine.linker import address_of
from hip2py.engine.support import load_native
from hip2py.engine.views import View
from hip2py.lower.abi import WRITES, Dimensions

if TYPE_CHECKING:
    from hip2py.engine.variant import Variant

_EXPORTS = {
    "hip2py.engine.native.races": ("touch", "forget", "hip2py_begin_block", "hip2py_observe", "hip2py_arrive")
}
# Of each stream, only this much recent work is compared with that of the others.
_REMEMBERED = 32


class Moment(NamedTuple):
    """A piece of work's place in its stream, and how much of every other stream it is ordered after."""

    stream: Hashable
    number: int
    after: Mapping[Hashable, int]


class _Current(threading.local):
    # The runtime sets this before it runs a stream's work. None is ordered after everything.
    moment: Moment | None = None


current = _Current()


class _Work(NamedTuple):
    first_serial: int
    serials: int
    number: int
    # A kernel and its grid, or else where a copy was asked for.
    variant: Variant | None
    grid: Dimensions
    origin: Origin | None


class Placement:
    """Keeps an `Order` record alive."""

    def __init__(self, work: _Work, unordered: list[_Work]) -> None:
        self.first_serial = work.first_serial
        self._ranges = array("Q", [part for other in unordered for part in other[:2]])
        horizon = min(other.first_serial for other in (work, *unordered))
        self._record = array("Q", [*work[:2], horizon, self._ranges.buffer_info()[0], len(unordered)])
        self.address = self._record.buffer_info()[0]


class Watcher:
    def __init__(self) -> None:
        self._memory = untouched_memory(cells.Watch.__ctype__.size)
        self.symbols = load_native(_EXPORTS, {"watch": address_of(self._memory)})
        self._callback = CFUNCTYPE(None, c_uint64, c_int32, c_int32, c_int32, c_uint64, c_uint64)(self._tell)
        View(cells.Watch, address_of(self._memory)).tell = ctypes.cast(self._callback, c_void_p).value or 0
        self._touch = CFUNCTYPE(None, c_void_p, c_uint64, c_uint64)(self.symbols["touch"])
        self._forget = CFUNCTYPE(None, *[c_uint64] * 4)(self.symbols["forget"])
        self._history: list[_Work] = []
        self._recent: dict[Hashable, list[_Work]] = {}
        self._next_serial = 1
        self._lock = threading.RLock()

    def place(self, variant: Variant | None, grid: Dimensions, origin: Origin | None = None) -> Placement:
        serials = min(grid[0] * grid[1] * grid[2], cells.SERIALS // 4)
        moment = current.moment
        with self._lock:
            if self._next_serial + serials >= cells.SERIALS:
                self._start_over()
            work = _Work(self._next_serial, serials, moment.number if moment else 0, variant, grid, origin)
            self._next_serial += serials
            self._history.append(work)
            if moment is None:
                return Placement(work, [])
            unordered = [
                other
                for stream, recent in self._recent.items()
                if stream != moment.stream
                for other in recent
                if other.number > moment.after.get(stream, 0)
            ]
            self._recent[moment.stream] = [*self._recent.get(moment.stream, [])[-_REMEMBERED:], work]
            return Placement(work, unordered)

    def _start_over(self) -> None:
        for allocation in table:
            self._forget(allocation.start, allocation.size, cells.WHOLE_WORD, 0)
        self._history, self._recent, self._next_serial = [], {}, 1

    def transfer(self, ranges: list[tuple[int, int, bool]], origin: Origin) -> None:
        """A copy or a fill, as the start and size of each range that it touches, and whether it writes it."""
        placement = self.place(None, (1, 1, 1), origin)
        record = (ctypes.c_char * cells.Viewpoint.__ctype__.size)()
        view = View(cells.Viewpoint, ctypes.addressof(record))
        view.cell, view.order = placement.first_serial << cells.SERIAL_SHIFT, placement.address
        for start, size, writes in ranges:
            if allocation := table.find(start):
                view.how, view.culprit = WRITES * writes, 0
                self._touch(record, start, min(size, allocation.end - start))
                if view.culprit:
                    message = f"a copy {'writes' if writes else 'reads'} byte {view.address - allocation.start} of {faults.describe(allocation)}"
                    report(
                        Finding(
                            "race",
                            message,
                            origin(),
                            (self._other_access(view.culprit), *faults.history(allocation)),
                        )
                    )

    def _work_of(self, cell: int) -> _Work:
        return self._history[
            bisect_right(self._history, cell >> cells.SERIAL_SHIFT, key=lambda work: work.first_serial) - 1
        ]

    def _other_access(self, cell: int) -> str:
        work = self._work_of(cell)
        if work.variant is None:
            return f"nothing orders it with the copy at {work.origin and work.origin()}"
        row, x = divmod((cell >> cells.SERIAL_SHIFT) - work.first_serial, work.grid[0])
        block = x, row % work.grid[1], row // work.grid[1]
        index = cell >> cells.SITE_SHIFT & cells.LAST_SITE
        site = work.variant.sites[index]
        access = "an access" if index == cells.LAST_SITE else f"the {site.action} at {site.location}"
        wave = (cell >> cells.WAVE_SHIFT) % cells.WAVES
        return (
            f"nothing orders it with {access}, in kernel {work.variant.name}, block {block}, wavefront {wave}"
        )

    def _tell(self, worker: int, site: int, lane: int, kind: int, address: int, cell: int) -> None:
        incident = faults.Incident(worker, site, lane, mark=2 << kind)
        if kind == cells.DIVERGENCE:
            incident.tell(
                "barrier-divergence", "some threads of the block miss this barrier, or pair it with another"
            )
            return
        # An address in no object is reported as that, by the access itself.
        found = incident.object_at(address)
        if found is None:
            return
        start, what, notes = found
        message = f"{incident.access} at byte {address - start} of {what}"
        allocation = incident.allocation_at(address)
        if kind == cells.RACE:
            incident.tell("race", message, self._other_access(cell), *notes)
        elif allocation is None or allocation.kind == "device":
            incident.tell("uninitialized", f"{message}, which nothing has written", *notes)
        else:
            # The host writes this kind of memory directly.
            self._forget(allocation.start, allocation.size, 2**64 - 1, cells.WHOLE_WORD)


watcher: Callable[[], Watcher] = cache(Watcher)
