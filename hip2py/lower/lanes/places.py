"""Where the lanes of an access go, and the plain ways to read and write there."""

from typing import NamedTuple

from hip2py.lang.types import CType, i32, void
from hip2py.lower.lanes.code import Code, Value, as_mask, constant, llvm_type
from hip2py.lower.lanes.serial import access_lanes, distance, guard_parts, room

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

    @property
    def is_single(self) -> bool:
        """Whether all lanes have one address."""
        return not self.indexes.width if self.indexes else not self.scale

    def lanes(self, code: Code) -> Value:
        return self.mask or as_mask(code, True)


def place_of(
    element: CType,
    kind: str,
    base: Value,
    index: Value | None,
    scale: int,
    mask: Value | bool,
    guard: Value | None,
    site: int,
) -> Place:
    return Place(
        element,
        kind,
        base,
        index,
        scale,
        mask if isinstance(mask, Value) else None,
        guard,
        constant(i32, site),
    )


def out_of_line(how: str, kind: str) -> str:
    """A helper's attributes. A read may report, but changes nothing that the kernel can see."""
    is_read = how == "read" and kind != "volatile"
    return "noinline memory(read, inaccessiblemem: readwrite) willreturn" if is_read else "noinline"


def index_limit(code: Code, place: Place, span: int = 0) -> Value:
    """How many indexes, from 0, have their element within the guard, or `span` bytes if that is given."""
    assert place.guard
    _, start, size = guard_parts(code, place.guard)
    first, places = distance(code, place.base, start), room(code, size, span or place.element.size)
    left = code.binary("add", code.intrinsic("usub.sat", places, first), place.scale - 1)
    return code.binary("udiv", left, place.scale)


def one_by_one(code: Code, place: Place, how: str, *values: Value) -> Value:
    """Each active lane's access, checked on its own. `how` is read, write or an atomic operation."""
    element, kind, base, index, scale, _, guard, site = place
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
        attributes=out_of_line(how, kind),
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
