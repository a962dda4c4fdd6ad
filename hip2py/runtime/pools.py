"""Memory pools, which keep freed memory for the next allocation of the same size."""

import threading
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from hip2py.runtime.devices import Device
from hip2py.runtime.interface import hip, libc
from hip2py.runtime.status import Handles

_USED, _RESERVED = hip.hipMemPoolAttrUsedMemCurrent, hip.hipMemPoolAttrReservedMemCurrent
_PEAKS = {_USED: hip.hipMemPoolAttrUsedMemHigh, _RESERVED: hip.hipMemPoolAttrReservedMemHigh}


class Mapping(NamedTuple):
    """Address space around one allocation."""

    base: int
    length: int
    start: int  # of the allocation
    gap: int  # unused bytes on each side of it

    def unmap(self) -> None:
        libc.munmap(self.base, self.length)


class Pool:
    def __init__(self, device: Device, limit: int = 0) -> None:
        self.device = device
        self.limit = limit
        self.handle = pools.add(self)
        self.access: dict[int, int] = {device.index: hip.hipMemAccessFlagsProtReadWrite}
        # The reuse policies, which come first, are on. The threshold and the counts start at zero.
        names = range(1, hip.hipMemPoolAttrUsedMemHigh + 1)
        self.attributes = {name: int(name < hip.hipMemPoolAttrReleaseThreshold) for name in names}
        self._spare: dict[int, list[Mapping]] = defaultdict(list)
        self._lock = threading.RLock()

    @property
    def used(self) -> int:
        return self.attributes[_USED]

    def account(self, change: int) -> None:
        with self._lock:
            self._count(_USED, change)
            self._count(_RESERVED, change)

    def _count(self, name: int, change: int) -> None:
        self.attributes[name] += change
        self.attributes[_PEAKS[name]] = max(self.attributes[_PEAKS[name]], self.attributes[name])

    def keep(self, mapping: Mapping, size: int) -> None:
        with self._lock:
            self._spare[size].append(mapping)
            self._count(_RESERVED, size)
            self.device.at_next_wait.add(self.settle)

    def take(self, size: int) -> Mapping | None:
        with self._lock:
            if size not in self._spare:
                # Without this, ever-changing sizes would pile up in a program that never waits.
                self.trim(max(2 * self.used, self.attributes[hip.hipMemPoolAttrReleaseThreshold]))
                return None
            self._count(_RESERVED, -size)
            mapping = self._spare[size].pop()
            if not self._spare[size]:
                del self._spare[size]
            return mapping

    def settle(self) -> None:
        self.trim(self.attributes[hip.hipMemPoolAttrReleaseThreshold])

    def trim(self, keep: int) -> None:
        with self._lock:
            while self._spare and self.attributes[_RESERVED] > keep:
                if mapping := self.take(next(iter(self._spare))):
                    mapping.unmap()


pools = Handles[Pool]()


@cache
def default_pool(device: Device) -> Pool:
    return Pool(device)


@cache
def graph_pool(device: Device) -> Pool:
    """Accounts for what graphs allocate."""
    return Pool(device)
