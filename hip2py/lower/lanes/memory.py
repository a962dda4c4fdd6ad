"""Loads, stores and atomics for a group of lanes, with their bounds checks.

An address is `base + index * scale`. With no index, `scale` is the step from each lane to the next, and
a step of 0 means one address for all. One comparison usually shows that every lane is within the guard;
where it does not, the lanes are taken one by one.
"""

from typing import Any

from hip2py.lang.types import CType, i32, i64
from hip2py.lower.lanes import runs, serial
from hip2py.lower.lanes.code import LIKELY, Code, Operation, Value, constant
from hip2py.lower.lanes.gathers import scattered, update_unshared, with_indexes
from hip2py.lower.lanes.numbers import reinterpreted
from hip2py.lower.lanes.places import UNSHARED, Place, index_limit, one_by_one, out_of_line, place_of
from hip2py.lower.lanes.serial import access, checked_access
from hip2py.lower.lanes.wave import first_active


def _once(code: Code, place: Place, how: str, *values: Value) -> Value:
    lane = first_active(code, place.mask or True)
    if place.indexes:
        return code.helper(_once_by_index, place._replace(mask=None), how, lane, *values)
    return code.helper(
        checked_access, place.element, how, place.kind, place.base, place.guard, place.site, lane, *values
    )


def _once_by_index(code: Code, place: Place, how: str, lane: Value, *values: Value) -> Value:
    assert place.indexes
    index, (element, kind, *_) = code.resize(place.indexes, i64), place
    address = code.byte_offset(place.base, code.binary("mul", index, place.scale))
    fits = code.binary("icmp ult", index, index_limit(code, place))
    code.return_if(fits, lambda: access(code, element, how, kind, address, *values), LIKELY)
    where = address, place.guard, place.site, lane
    return code.helper(checked_access, element, how, kind, *where, *values, attributes=out_of_line(how, kind))


def indexed(code: Code, place: Place, value: Value | None, near: int = 0) -> Value:
    how = "write" if value else "read"
    if place.element.size > 8:
        return one_by_one(code, place, how, *filter(None, [value]))
    place = with_indexes(code, place)
    bits, attributes = code.bits(place.lanes(code)), inline_while_cheap(code, place, how)
    return code.helper(scattered, place._replace(mask=None), bits, value, near, attributes=attributes)


def inline_while_cheap(code: Code, place: Place, how: str) -> str:
    code.module.inlining_budget -= code.width
    return "alwaysinline" if code.module.inlining_budget >= 0 else out_of_line(how, place.kind)


@Operation
def load(code: Code, element: CType, *where: Any) -> Value:
    place = place_of(element, *where)
    if place.is_single:
        return _once(code, place, "read")
    return code.helper(runs.load_run, place, 0) if runs.is_run(code, place, 0) else indexed(code, place, None)


@Operation
def load_field(code: Code, element: CType, number: int, *where: Any) -> Value:
    """Each lane's address is that of a record of elements, of which this is one."""
    return code.helper(runs.load_run, place_of(element, *where), number)


def _store(code: Code, value: Value, place: Place) -> Value:
    if place.is_single:
        return _once(code, place, "write", value)
    if runs.is_run(code, place, 1):
        return code.helper(runs.store_run, place, ((0, place.site, value),))
    return indexed(code, place, value)


@Operation
def store(code: Code, value: Value, *where: Any) -> Value:
    return _store(code, value, place_of(value.element, *where))


@Operation
def gather(code: Code, element: CType, near: int, *where: Any) -> Value:
    """Each `near` lanes in a row are likely to be close in memory; none are if it is 0."""
    return indexed(code, place_of(element, *where), None, near)


@Operation
def scatter(code: Code, value: Value, near: int, *where: Any) -> Value:
    return indexed(code, place_of(value.element, *where), value, near)


@Operation
def store_fields(
    code: Code, kind: str, base: Value, stride: int, mask: Value | bool, guard: Value | None, *parts: Any
) -> None:
    """`parts` are a number, a site and a value for each field of each lane's record."""
    element = parts[2].element
    place = place_of(element, kind, base, None, stride, mask, guard, parts[1])
    fields = tuple(
        (number, constant(i32, site), reinterpreted(code, element, value))
        for number, site, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    )
    if runs.is_run(code, place, len({number for number, _, _ in fields})):
        code.helper(runs.store_run, place, fields)
        return
    for number, site, value in fields:
        _store(code, value, place._replace(base=code.byte_offset(base, number * element.size), site=site))


def update(code: Code, place: Place, how: str, *values: Value) -> Value:
    """With one address and scalar values it is made once; otherwise once for each active lane."""
    if place.is_single and not any(value.width for value in values):
        return _once(code, place, how, *values)
    if place.kind in UNSHARED and place.indexes and place.indexes.width and place.element.size <= 8:
        bits, attributes = code.bits(place.lanes(code)), inline_while_cheap(code, place, how)
        return code.helper(
            update_unshared, place._replace(mask=None), bits, how, *values, attributes=attributes
        )
    return one_by_one(code, place, how, *values)


@Operation
def atomic(code: Code, element: CType, how: str, *rest: Any) -> Value:
    return update(code, place_of(element, *rest[:7]), how, *rest[7:])


prefetch = Operation(serial.prefetch)
