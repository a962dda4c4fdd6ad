"""Where the lanes of an access go, and the plain ways to read and write there."""

from typing import NamedTuple

from hip2py.lang.types import CType, void
from hip2py.lower.lanes.code import Code, Value, as_mask, llvm_type
from hip2py.lower.lanes.serial import access_lanes

# A read that may report. It changes nothing that the kernel can see, so other reads may move across it.
READS_ONLY = "noinline memory(read, inaccessiblemem: readwrite) willreturn"
# No other worker can see these kinds of memory, so an idle lane may write back what it read.
UNSHARED = ("private", "shared")


class Place(NamedTuple):
    """Lane l is at `base + indexes[l] * scale`, or with no indexes at `base + l * scale`."""

    element: CType
    # global, volatile, shared or private
    kind: str
    base: Value
    indexes: Value | None
    scale: int
    # None means all lanes.
    mask: Value | None
    # None means that the access is known to be within its object.
    guard: Value | None
    site: Value

    def lanes(self, code: Code) -> Value:
        return self.mask or as_mask(code, True)


def one_by_one(code: Code, place: Place, how: str, *values: Value) -> Value:
    """Each active lane's access, checked on its own. `how` is read, write or an atomic operation."""
    element, kind, base, index, scale, _, guard, site = place
    attributes = READS_ONLY if how == "read" and kind != "volatile" else "noinline"
    bits = code.bits(place.lanes(code))
    return code.helper(
        access_lanes,
        element,
        how,
        kind,
        base,
        index,
        scale,
        bits,
        guard,
        site,
        *values,
        attributes=attributes,
    )


def read(code: Code, element: CType, width: int, kind: str, address: Value) -> Value:
    return code.emit(
        element,
        width,
        f"load {'volatile ' * (kind == 'volatile')}{llvm_type(element, width)}, {address}, align 1",
    )


def write(code: Code, kind: str, address: Value, value: Value, mask: Value | None) -> None:
    if mask and kind not in UNSHARED:
        code.call(f"llvm.masked.store.{value.suffix}.p0", void, 0, value, address, mask)
        return
    # Unlike a masked store, this can be forwarded to the next load, and lets a local become registers.
    blended = (
        code.select(mask, value, read(code, value.element, value.width, kind, address)) if mask else value
    )
    code.do(f"store {'volatile ' * (kind == 'volatile')}{blended}, {address}, align 1")
