"""The table of all memory that kernels may use. Compiled code reads it to check bounds."""

import mmap
import struct
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from hip2py.errors import Location

MAP_NORESERVE = 0x4000
_MOST_ALLOCATIONS = 1 << 22
# A 32-bit index can reach past the end of anything smaller.
HUGE_BYTES = 2**32 - 2**20
_ENTRY = struct.Struct("<QQQ")
# A GPU gives out whole pages, so there a small overrun lands in padding, and can be read back.
MOST_PADDING = 4096

Origin = Callable[[], Location | None]


def untouched_memory(size: int) -> mmap.mmap:
    """Zeros that take no memory until they are used."""
    return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE)


class Allocation:
    def __init__(
        self,
        start: int,
        size: int,
        kind: str,
        origin: Origin | None = None,
        owner: Any = None,
        gap: int = 0,
        name: str = "",
    ) -> None:
        self.start = start
        self.size = size
        # device, pinned, managed, registered, variable or array
        self.kind = kind
        self.origin = origin
        self.owner = owner
        # How many bytes on each side belong to nothing, so that an access there is an overrun of this.
        self.gap = gap
        self.name = name
        self.freed_at: Origin | None = None

    @property
    def padding(self) -> int:
        """How far past its end a kernel's access is carried out, though it is reported."""
        return min(self.gap, MOST_PADDING)

    @property
    def end(self) -> int:
        return self.start + self.size


class _Sorted:
    """Highest first: the system maps each new range below the last, so new entries go at the end."""

    def __init__(self) -> None:
        self.keys: list[int] = []
        self.items: list[Allocation] = []

    def insert(self, allocation: Allocation) -> int:
        index = bisect_right(self.keys, -allocation.start)
        self.keys.insert(index, -allocation.start)
        self.items.insert(index, allocation)
        return index

    def remove(self, start: int) -> tuple[int, Allocation]:
        index = self.at_or_below(start)
        del self.keys[index]
        return index, self.items.pop(index)

    def at_or_below(self, address: int) -> int:
        return bisect_right(self.keys, -address - 1)

    def holding(self, address: int) -> Allocation | None:
        index = self.at_or_below(address)
        if index < len(self.items) and address - (found := self.items[index]).start < (found.size or 1):
            return found
        return None

    def around(self, address: int) -> list[Allocation]:
        index = self.at_or_below(address)
        return self.items[max(index - 1, 0) : index + 1][::-1]


class Table:
    """Compiled code sees it as a `state.AllocationTable`. An odd version means that a change is under way."""

    def __init__(self) -> None:
        self.memory = untouched_memory(_ENTRY.size * (_MOST_ALLOCATIONS + 1))
        self.huge_count = 0
        self._words = memoryview(self.memory).cast("Q")
        self._live = _Sorted()
        self._freed = _Sorted()
        self._lock = threading.RLock()

    def add(self, allocation: Allocation) -> None:
        with self._lock:
            if len(self._live.items) == _MOST_ALLOCATIONS:
                raise MemoryError
            index = self._live.insert(allocation)
            self._words[0] += 1
            self._shift(index, index + 1)
            _ENTRY.pack_into(
                self.memory, _ENTRY.size * (index + 1), allocation.start, allocation.size, allocation.padding
            )
            self._finish(allocation, 1)

    def remove(self, start: int) -> Allocation:
        with self._lock:
            index, allocation = self._live.remove(start)
            self._words[0] += 1
            self._shift(index + 1, index)
            self._finish(allocation, -1)
            return allocation

    def _shift(self, source: int, target: int) -> None:
        self.memory.move(
            _ENTRY.size * (target + 1), _ENTRY.size * (source + 1), _ENTRY.size * (self._words[1] - source)
        )

    def _finish(self, allocation: Allocation, change: int) -> None:
        self._words[1] += change
        self._words[0] += 1
        self.huge_count += change * (allocation.size >= HUGE_BYTES)

    def remember_freed(self, allocation: Allocation, where: Origin | None) -> None:
        """For one whose addresses nothing else can take, until it is forgotten."""
        with self._lock:
            allocation.freed_at = where
            self._freed.insert(allocation)

    def forget_freed(self, allocation: Allocation) -> None:
        with self._lock:
            self._freed.remove(allocation.start)

    def find(self, address: int) -> Allocation | None:
        with self._lock:
            return self._live.holding(address)

    def find_freed(self, address: int) -> Allocation | None:
        with self._lock:
            return self._freed.holding(address)

    def find_near(self, address: int) -> Allocation | None:
        """The allocation that an address is in, or in a gap of."""
        with self._lock:
            items, index = self._live.items, self._live.at_or_below(address)
            if index < len(items) and address - (below := items[index]).start < below.size + below.gap:
                return below
            if index and (above := items[index - 1]).start - address <= above.gap:
                return above
        return None

    def neighbours(self, address: int) -> list[Allocation]:
        """The nearest that starts at or below an address, and the nearest above."""
        with self._lock:
            return self._live.around(address)

    def overlapping(self, start: int, size: int) -> list[Allocation]:
        with self._lock:
            first, last = self._live.at_or_below(start + size - 1), self._live.at_or_below(start)
            return [other for other in self._live.items[first : last + 1] if start < other.end]

    def __iter__(self) -> Iterator[Allocation]:
        return reversed(self._live.items[:])


table = Table()
