"""Atomic additions that go to the worker's own copy of their object."""

from typing import Any

from hip2py.lang.types import CType, FloatType, i32, u64
from hip2py.lower.lanes.code import LIKELY, Code, Operation, Value, constant
from hip2py.lower.lanes.gathers import all_within, with_indexes
from hip2py.lower.lanes.memory import update
from hip2py.lower.lanes.places import Place, place_of
from hip2py.lower.lanes.serial import c_call, guard_parts, is_within


@Operation
def defer(code: Code, number: int, element: CType, guard: Value, is_allowed: Value) -> Value:
    """How far the copy lies from the object, or 0 if there is none."""
    worker, start, size = guard_parts(code, guard)
    size = code.select(is_allowed, size, constant(u64, 0))
    form = constant(i32, isinstance(element, FloatType)), constant(i32, element.size)
    return c_call(code, u64, "hip2py_defer", None, worker, constant(i32, number), start, size, *form)


@Operation
def add_later(code: Code, distance: Value, element: CType, how: str, *rest: Any) -> None:
    *where, value = rest
    code.helper(_add_later, distance, place_of(element, *where), how, value)


def _add_later(code: Code, distance: Value, place: Place, how: str, value: Value) -> None:
    def in_copy() -> None:
        update(
            code,
            place._replace(base=code.byte_offset(place.base, distance), kind="shared", guard=None),
            how,
            value,
        )

    fits = (
        is_within(code, place.base, place.element.size, place.guard)
        if place.is_single
        else all_within(code, with_indexes(code, place))
    )
    code.return_if(code.binary("and", code.binary("icmp ne", distance, 0), fits), in_copy, LIKELY)
    update(code, place, how, value)
