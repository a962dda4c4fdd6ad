"""Checks that are made once for all the turns of a loop."""

from hip2py.lang.types import boolean, i64, u64
from hip2py.lower.lanes.code import Code, Operation, Value, constant
from hip2py.lower.lanes.serial import distance, guard_parts, is_within

_TOO_MANY = 1 << 40


@Operation
def count_turns(code: Code, counter: Value, end: Value, step: int, is_inclusive: bool) -> Value:
    """More than any object has elements, where the loop is empty or its counter might wrap."""
    first, last = code.resize(counter, i64), code.binary("sub", code.resize(end, i64), int(not is_inclusive))
    is_plain = code.binary(
        "and", code.binary("icmp ule", first, last), code.binary("icmp ult", last, max(2**31 - step, 0))
    )
    turns = code.binary("add", code.binary("udiv", code.binary("sub", last, first), step), 1)
    return code.select(is_plain, turns, constant(i64, _TOO_MANY))


@Operation
def walk_fits(code: Code, guard: Value, address: Value, step: int, turns: Value, size: int) -> Value:
    last = code.byte_offset(address, code.binary("mul", code.binary("sub", turns, 1), step))
    return code.binary("and", is_within(code, address, size, guard), is_within(code, last, size, guard))


@Operation
def lies_apart(code: Code, guard: Value, *others: Value) -> Value:
    """Whether an object is known to share no byte with others."""
    result, (_, start, size) = constant(boolean, 1), guard_parts(code, guard)
    for other in others:
        _, other_start, other_size = guard_parts(code, other)
        for condition in (
            code.binary("icmp uge", distance(code, other_start, start), size),
            code.binary("icmp uge", distance(code, start, other_start), other_size),
            code.binary("icmp ne", code.intrinsic("umin", size, other_size), constant(u64, 0)),
        ):
            result = code.binary("and", result, condition)
    return result
