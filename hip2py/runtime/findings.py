"""The bugs that show on the host's side of the API."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable

from hip2py.check.report import Finding, report
from hip2py.engine.allocations import Allocation
from hip2py.engine.settings import settings
from hip2py.errors import Location
from hip2py.runtime import callsite
from hip2py.runtime.callsite import Origin

# Highest address first, as the system hands them out. Under --check no address is ever used twice.
_freed: list[tuple[Allocation, Origin]] = []


def remember_free(allocation: Allocation) -> None:
    if allocation.kind != "registered":  # The host goes on using that memory.
        insort(_freed, (allocation, callsite.origin()), key=lambda entry: -entry[0].start)


def freed_at(address: int) -> tuple[Allocation, Origin] | None:
    index = bisect_left(_freed, -address, key=lambda entry: -entry[0].start)
    return next(
        (entry for entry in _freed[index : index + 1] if address - entry[0].start < entry[0].size), None
    )


def _origin(allocation: Allocation) -> Location | None:
    return allocation.origin() if allocation.origin else None


def describe(allocation: Allocation) -> str:
    origin = _origin(allocation)
    what = "a device variable" if allocation.kind == "variable" else f"{allocation.kind} memory"
    return f"{what} of {allocation.size} bytes" + (f", allocated at {origin}" if origin else "")


def _history(freed: tuple[Allocation, Origin]) -> tuple[str, ...]:
    return f"it was {describe(freed[0])}", f"it was freed at {freed[1]() or 'an unknown place'}"


def host_overrun(name: str, room: int, size: int, written: bool) -> None:
    """Reported on every run, since HIP itself can know nothing of the host's arrays."""
    message = f"copy {'writes' if written else 'reads'} {size} bytes, but {name} has {room}"
    report(Finding("out-of-bounds", message, callsite.location()))


def transfer_past_end(allocation: Allocation, address: int, size: int, action: str) -> None:
    if settings.check:
        message = (
            f"{action} {size} bytes at offset {address - allocation.start}, past the end of its allocation"
        )
        notes = (
            f"the object is {describe(allocation)}",
            "the call returns hipErrorInvalidValue and moves nothing",
        )
        report(Finding("out-of-bounds", message, callsite.location(), notes))


def use_after_free(address: int, action: str, location: Origin = callsite.location) -> bool:
    if freed := freed_at(address):
        report(Finding("use-after-free", f"{action} memory that has been freed", location(), _history(freed)))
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
        notes = (f"the object is {describe(holder)}",)
    elif freed := freed_at(address):
        message, notes = "the memory has already been freed", _history(freed)
    else:
        message = f"{address:#x} is not a pointer that HIP allocated"
    report(Finding("invalid-free", message, callsite.location(), notes))


def host_access(allocation: Allocation, address: int, location: Location) -> None:
    notes = (
        f"the object is {describe(allocation)}",
        "copy it with hipMemcpy, or allocate it with hipMallocManaged",
    )
    message = f"host code touches device memory, at offset {address - allocation.start}"
    report(Finding("host-access", message, location, notes))


def leaks(allocations: Iterable[Allocation]) -> None:
    by_origin = defaultdict(list)
    for allocation in allocations:
        by_origin[_origin(allocation), allocation.kind].append(allocation.size)
    for (origin, kind), sizes in by_origin.items():
        count = "1 allocation" if len(sizes) == 1 else f"{len(sizes)} allocations"
        report(Finding("leak", f"{sum(sizes)} bytes of {kind} memory in {count} are never freed", origin))
