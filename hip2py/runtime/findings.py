"""The bugs that show on the host's side of the API."""

from collections import defaultdict
from collections.abc import Iterable

from hip2py.check.report import Finding, report
from hip2py.engine.allocations import Allocation, Origin, table
from hip2py.engine.faults import describe, history
from hip2py.engine.settings import settings
from hip2py.errors import Location
from hip2py.runtime import callsite


def _about(allocation: Allocation, *more: str) -> tuple[str, ...]:
    return f"the object is {describe(allocation)}", *history(allocation), *more


def host_overrun(name: str, room: int, size: int, written: bool) -> None:
    """Reported on every run, since HIP itself can know nothing of the host's arrays."""
    message = f"copy {'writes' if written else 'reads'} {size} bytes, but {name} has {room}"
    report(Finding("out-of-bounds", message, callsite.location()))


def transfer_past_end(allocation: Allocation, address: int, size: int, action: str) -> None:
    if settings.check:
        message = f"{action} {size} bytes at offset {address - allocation.start}, outside its allocation"
        notes = _about(allocation, "the call returns hipErrorInvalidValue and moves nothing")
        report(Finding("out-of-bounds", message, callsite.location(), notes))


def use_after_free(address: int, action: str, location: Origin = callsite.location) -> bool:
    if freed := table.find_freed(address):
        report(Finding("use-after-free", f"{action} memory that has been freed", location(), _about(freed)))
    return freed is not None


def invalid_free(address: int, holder: Allocation | None) -> None:
    if not settings.check:
        return
    notes: tuple[str, ...] = ()
    if holder:
        offset = address - holder.start
        message = (
            f"the pointer is {offset} bytes into its allocation" if offset else "the wrong call frees it"
        )
        notes = _about(holder)
    elif freed := table.find_freed(address):
        message, notes = "the memory has already been freed", _about(freed)
    else:
        message = f"{address:#x} is not a pointer that HIP allocated"
    report(Finding("invalid-free", message, callsite.location(), notes))


def host_access(allocation: Allocation, address: int, location: Location | None) -> None:
    notes = _about(allocation, "copy it with hipMemcpy, or allocate it with hipMallocManaged")
    message = f"host code touches device memory, at offset {address - allocation.start}"
    report(Finding("host-access", message, location, notes))


def leaks(allocations: Iterable[Allocation]) -> None:
    by_origin = defaultdict(list)
    for allocation in allocations:
        by_origin[allocation.origin and allocation.origin(), allocation.kind].append(allocation.size)
    for (origin, kind), sizes in by_origin.items():
        count = "1 allocation" if len(sizes) == 1 else f"{len(sizes)} allocations"
        report(Finding("leak", f"{sum(sizes)} bytes of {kind} memory in {count} are never freed", origin))
