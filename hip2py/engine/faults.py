"""Decides what a kernel's stray access or failure is, and describes it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hip2py.check.report import Finding, KernelFault, report
from hip2py.engine.allocations import Allocation, table
from hip2py.engine.state import ALLOW, END_KERNEL, NULL_PAGE, REFUSE
from hip2py.engine.views import View, memory_at
from hip2py.lower.abi import ARGUMENTS_OFFSET, SITE_INDEX_SHIFT, SITE_WRITES, Launch, Site, Worker

if TYPE_CHECKING:
    from hip2py.engine.variant import Variant

ILLEGAL_ADDRESS, LAUNCH_FAILURE = 700, 719
_FATAL = {
    "assert": LAUNCH_FAILURE,
    "trap": LAUNCH_FAILURE,
    "stack-overflow": ILLEGAL_ADDRESS,
    "invalid-pointer": ILLEGAL_ADDRESS,
}

variants: list[Variant] = []
# For each launch record: what ended its kernel.
endings: dict[int, KernelFault] = {}
# For each launch record whose caller wants them: its findings, which are then not printed.
collected: dict[int, list[Finding]] = {}
_lock = threading.RLock()


def register(variant: Variant) -> int:
    """The number by which a launch names its variant."""
    with _lock:
        variants.append(variant)
        return len(variants) - 1


def thread_note(variant: Variant, block: tuple[int, ...], lane: int) -> str:
    block, thread = variant.layout.locate(block, lane)
    return f"kernel {variant.name}, block {block}, thread {thread}"


def describe(allocation: Allocation) -> str:
    if allocation.name:
        return f"{allocation.name} ({allocation.size} bytes)"
    return f"a {allocation.kind} allocation of {allocation.size} bytes"


def history(allocation: Allocation) -> Iterator[str]:
    for event, origin in (("allocated", allocation.origin), ("freed", allocation.freed_at)):
        if location := origin and origin():
            yield f"{event} at {location}"


class Incident:
    """One thread at one site."""

    def __init__(self, worker: int, number: int, lane: int, mark: int = 1) -> None:
        self._mark = mark
        self.worker = View(Worker, worker)
        self.launch = View(Launch, self.worker.launch)
        self.variant = variants[self.launch.variant]
        self.index = number >> SITE_INDEX_SHIFT
        self.writes = bool(number & SITE_WRITES)
        self.site: Site = self.variant.sites[self.index]
        self._lane = self.worker.group * self.variant.layout.width + lane

    @property
    def access(self) -> str:
        return f"{self.site.action} of {self.site.size} byte{'s' * (self.site.size > 1)}"

    def finding(self, kind: str, message: str, *notes: str) -> Finding:
        where = thread_note(self.variant, self.worker.block, self._lane)
        return Finding(kind, message, self.site.location, (f"in {where}", *notes))

    def tell(self, kind: str, message: str, *notes: str) -> int:
        memory_at(self.launch.reported + self.index, 1)[0] |= self._mark
        _deliver(self.launch, self.finding(kind, message, *notes))
        return REFUSE

    def end(self, kind: str, message: str, code: int, *notes: str) -> int:
        _end(self.launch, self.finding(kind, message, *notes), code)
        return END_KERNEL

    def allocation_at(self, address: int) -> Allocation | None:
        launch = self.launch
        first = launch.address + ARGUMENTS_OFFSET + launch.parameter_bytes
        words = memory_at(first, max(launch.argument_bytes - launch.parameter_bytes, 0)).cast("Q")
        for name, start, size in zip(self.variant.pointer_names, words[::2], words[1::2], strict=False):
            if start and 0 <= address - start < max(size, 1):
                return Allocation(start, size, "array", name=f"the array {name}")
        return table.find(address)

    def object_at(self, address: int) -> tuple[int, str, list[str]] | None:
        """The start, description and history of the object that holds an address."""
        if allocation := self.allocation_at(address):
            return allocation.start, describe(allocation), list(history(allocation))
        scratch, launch = self.worker.scratch, self.launch
        dynamic = ("", None, launch.dynamic_shared_offset, launch.dynamic_shared_bytes)
        for name, location, offset, size in (*self.variant.shared, dynamic):
            if 0 <= address - scratch - offset < max(size, 1):
                what = f"the shared {name}" if name else "the dynamic shared memory"
                return (
                    scratch + offset,
                    f"{what} ({size} bytes)",
                    [f"declared at {location}"] * bool(location),
                )
        return None

    def overrun(self, offset: int, what: str, *notes: str) -> int:
        where = f"{-offset} bytes before" if offset < 0 else f"at byte {offset} of"
        return self.tell("out-of-bounds", f"{self.access} {where} {what}", *notes)


def _deliver(launch: View, finding: Finding) -> None:
    if launch.address in collected:
        collected[launch.address].append(finding)
    else:
        report(finding)


def _end(launch: View, finding: Finding, code: int) -> None:
    if not launch.error:
        _deliver(launch, finding)
        endings[launch.address] = KernelFault(finding, code)
        launch.error = code


def judge(worker: int, number: int, lane: int, address: int, start: int, size: int) -> int:
    with _lock:
        incident = Incident(worker, number, lane)
        site = incident.site
        if site.action in _FATAL:
            return incident.end(site.action, site.text, _FATAL[site.action])
        if site.action == "invalid-free":
            return incident.tell(
                "invalid-free", f"free of {address:#x}, which is not a live result of malloc"
            )
        if site.local_size is not None:
            return incident.tell(
                "out-of-bounds", f"{incident.access} outside the local {site.text} ({site.local_size} bytes)"
            )
        if address < NULL_PAGE:
            return incident.end(
                "invalid-pointer", f"{incident.access} through a null pointer", ILLEGAL_ADDRESS
            )
        return _outside_object(incident, address, start, size) if start else _outside_all(incident, address)


def _outside_object(incident: Incident, address: int, start: int, size: int) -> int:
    offset = (address - start + 2**63) % 2**64 - 2**63
    if found := incident.object_at(start):
        return incident.overrun(offset, found[1], *found[2])
    if not size:
        return incident.tell("use-after-free", f"{incident.access} in memory that the kernel has freed")
    return incident.overrun(offset, f"an object of {size} bytes")


def _outside_all(incident: Incident, address: int) -> int:
    """The pointer led to no object, so the address alone decides."""
    if freed := table.find_freed(address):
        message = f"{incident.access} in {describe(freed)}, which has been freed"
        if incident.variant.checks:
            return incident.tell("use-after-free", message, *history(freed))
        # Most freed memory is unmapped at once, and using that ends the kernel too.
        return incident.end("use-after-free", message, ILLEGAL_ADDRESS, *history(freed))
    if near := table.find_near(address):
        return incident.overrun(address - near.start, describe(near), *history(near))
    low, high, permissions = _mapping(address)
    if "rw"[incident.writes] not in permissions or address + incident.site.size > high:
        return incident.end(
            "invalid-pointer",
            f"{incident.access} at {address:#x}, where there is no such memory",
            ILLEGAL_ADDRESS,
        )
    if incident.variant.checks:
        advice = "allocate it with hipMalloc, hipHostMalloc or hipMallocManaged, or register it with hipHostRegister"
        incident.tell("invalid-pointer", f"{incident.access} in ordinary host memory", advice)
    for near in table.neighbours(address):
        low, high = (
            (max(low, near.end + near.gap), high)
            if near.start <= address
            else (low, min(high, near.start - near.gap))
        )
    host = incident.worker.host
    host.start, host.size, incident.worker.host_is_writable = low, high - low, "w" in permissions
    return ALLOW


def _mapping(address: int) -> tuple[int, int, str]:
    with open("/proc/self/maps", errors="replace") as mappings:
        for line in mappings:
            span, permissions = line.split(maxsplit=2)[:2]
            low, high = (int(edge, 16) for edge in span.split("-"))
            if low <= address < high:
                return low, high, permissions
    return 0, 0, ""


def too_many_waiting(worker: View, count: int) -> None:
    with _lock:
        launch = View(Launch, worker.launch)
        variant = variants[launch.variant]
        message = f"{count} blocks of {variant.name} wait for blocks that cannot start; launch a smaller grid"
        _end(launch, Finding("deadlock", message, variant.location), LAUNCH_FAILURE)
