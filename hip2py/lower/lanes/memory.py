"""Loads, stores and atomics for a group of lanes, with their bounds checks.

An address is `base + index * scale`. With no index, `scale` is the step from each lane to the next, and
a step of 0 means one address for all. One comparison usually shows that every lane is within the guard;
where it does not, the lanes are taken one by one.
"""

from typing import Any

from hip2py.lang.types import CType, i32
from hip2py.lower.lanes import runs
from hip2py.lower.lanes.code import Code, Operation, Value, constant, constants
from hip2py.lower.lanes.gathers import scattered
from hip2py.lower.lanes.numbers import bitcast
from hip2py.lower.lanes.places import READS_ONLY, Place, one_by_one
from hip2py.lower.lanes.serial import checked_access
from hip2py.lower.lanes.wave import first_active


def _place(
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


def _once(code: Code, place: Place, how: str, *values: Value) -> Value:
    lane = first_active(code, place.mask or True)
    return code.helper(
        checked_access, place.element, how, place.kind, place.base, place.guard, place.site, lane, *values
    )


def _indexed(code: Code, place: Place, value: Value | None, maybe_regular: bool) -> Value:
    if place.element.size > 8:
        return one_by_one(code, place, "write" if value else "read", *filter(None, [value]))
    if not place.indexes:
        base = code.byte_offset(place.base, min(place.scale, 0) * (code.width - 1))
        index = constants(i32, range(code.width)[:: 1 if place.scale > 0 else -1])
        place = place._replace(base=base, indexes=index, scale=abs(place.scale))
    code.module.inlining_budget -= code.width
    attributes = "noinline" if value or place.kind == "volatile" else READS_ONLY
    attributes = "alwaysinline" if code.module.inlining_budget >= 0 else attributes
    return code.helper(
        scattered,
        place._replace(mask=None),
        code.bits(place.lanes(code)),
        value,
        maybe_regular,
        attributes=attributes,
    )


@Operation
def load(code: Code, element: CType, *where: Any) -> Value:
    place = _place(element, *where)
    if not place.indexes and not place.scale:
        return _once(code, place, "read")
    return (
        code.helper(runs.load_run, place, 0)
        if runs.is_run(code, place, False)
        else _indexed(code, place, None, bool(place.indexes))
    )


@Operation
def load_field(code: Code, element: CType, number: int, *where: Any) -> Value:
    """Each lane's address is that of a record of elements, of which this is one."""
    return code.helper(runs.load_run, _place(element, *where), number)


def _store(code: Code, value: Value, place: Place) -> Value:
    if not place.indexes and not place.scale:
        return _once(code, place, "write", value)
    if runs.is_run(code, place, True):
        return code.helper(runs.store_run, place, ((0, place.site, value),))
    return _indexed(code, place, value, bool(place.indexes))


@Operation
def store(code: Code, value: Value, *where: Any) -> Value:
    return _store(code, value, _place(value.element, *where))


@Operation
def gather(code: Code, element: CType, *where: Any) -> Value:
    """A load that does not look for a pattern in its indexes."""
    return _indexed(code, _place(element, *where), None, False)


@Operation
def scatter(code: Code, value: Value, *where: Any) -> Value:
    return _indexed(code, _place(value.element, *where), value, False)


@Operation
def store_fields(
    code: Code, kind: str, base: Value, stride: int, mask: Value | bool, guard: Value | None, *parts: Any
) -> None:
    """`parts` are a number, a site and a value for each field of each lane's record."""
    element = parts[2].element
    place = _place(element, kind, base, None, stride, mask, guard, parts[1])
    fields = tuple(
        (number, constant(i32, site), bitcast.build(code, element, value))
        for number, site, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    )
    if runs.is_run(code, place, True):
        code.helper(runs.store_run, place, fields)
        return
    for number, site, value in fields:
        assert value
        _store(code, value, place._replace(base=code.byte_offset(base, number * element.size), site=site))


@Operation
def atomic(code: Code, element: CType, how: str, *rest: Any) -> Value:
    """With one address and scalar values it is made once; otherwise once for each active lane."""
    place, values = _place(element, *rest[:7]), rest[7:]
    if place.indexes or place.scale or any(value.width for value in values):
        return one_by_one(code, place, how, *values)
    return _once(code, place, how, *values)


prefetch = Operation(runs.prefetch)
