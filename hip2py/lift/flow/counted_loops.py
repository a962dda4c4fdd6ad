"""Finds the `while` loops that `for ... in range` says better."""

from collections import Counter
from typing import NamedTuple

from hip2py.lang.types import IntType
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import (
    WRITES,
    Assert,
    Assign,
    Binary,
    Break,
    Builtin,
    Call,
    Compare,
    Continue,
    Convert,
    Declare,
    Expression,
    ForRange,
    Literal,
    Name,
    Raise,
    Return,
    Statement,
    Stop,
    Variable,
    While,
    assigned_variable,
    blocks_of,
    falls_through,
    reads_of,
    walk,
)

_FARTHEST_START = 4  # statements above its loop
_Assigned = dict[Variable, list[Expression | None]]  # None for a change that is not a plain assignment


class _Counted(NamedTuple):
    start: Assign
    loop: While
    steps: list[Statement]
    bounds: list[Expression]  # stop and step


def use_ranges(body: list[Statement]) -> None:
    reads = Counter(variable for statement in walk(body) for variable in reads_of(statement))
    values: _Assigned = {}
    for statement in walk(body):
        if isinstance(statement, Assign) and (variable := assigned_variable(statement)):
            values.setdefault(variable, []).append(statement.value if statement.variable else None)

    found: dict[Variable, list[_Counted]] = {}
    below: dict[
        Statement, set[Expression]
    ] = {}  # for a loop, the counters around it that are under their stops
    for block in blocks_of(body):
        for position, loop in enumerate(block):
            if not isinstance(loop, While) or not loop.values:
                continue
            start = _start_of(loop.values[0], block[max(position - _FARTHEST_START, 0) : position])
            if start and start.variable and (counted := _match(start, loop, values, below.get(loop, set()))):
                found.setdefault(start.variable, []).append(counted)
                if isinstance(test := loop.values[0], Compare) and test.operator == "<":
                    for inner in (inner for inner in walk(loop.bodies[0]) if isinstance(inner, While)):
                        below.setdefault(inner, set()).add(start.target)

    # C leaves the counter one step further than Python does, so nothing may read it after its loops.
    chosen = [
        counted
        for variable, loops in found.items()
        if reads[variable]
        == sum(read is variable for c in loops for s in walk([c.loop]) for read in reads_of(s))
        for counted in loops
    ]
    dropped = {statement for counted in chosen for statement in (counted.start, *counted.steps)}
    ranges: dict[Statement, Statement] = {
        c.loop: ForRange(c.start.location, [c.start.target, c.start.value, *c.bounds], c.loop.bodies)
        for c in chosen
    }
    for block in blocks_of(body):
        block[:] = [ranges.get(statement, statement) for statement in block if statement not in dropped]


def _start_of(test: Expression, above: list[Statement]) -> Assign | None:
    """A constant may move past the other variables of `for (int i = 0, n = size(); ...)`."""
    for statement in reversed(above):
        if isinstance(statement, Assign) and test.operands[:1] == (statement.target,):
            lines = {other.location and other.location.line for other in (statement, above[-1])}
            may_move = isinstance(statement.value, Literal) and len(lines) == 1
            return statement if statement is above[-1] or may_move else None
        if not isinstance(statement, Assign | Declare):
            return None
        if any(test.operands and test.operands[0].variables & value.variables for value in statement.values):
            return None
    return None


def _match(start: Assign, loop: While, values: _Assigned, below: set[Expression]) -> _Counted | None:
    counter, test, body = start.target, loop.values[0], loop.bodies[0]
    if not isinstance(counter.type, IntType) or counter.type.bits < 32 or counter.effects:
        return None
    if (
        not isinstance(test, Compare)
        or test.operands[0] != counter
        or start.variable in start.value.variables
    ):
        return None
    steps = loop_steps(body, falls_through(body))
    step = steps[0] if steps else None
    if not isinstance(step, Assign) or step.target != counter or step.operator not in ("+", "-"):
        return None
    if any(
        not isinstance(s, Assign) or (s.operator, s.values) != (step.operator, step.values) for s in steps
    ):
        return None
    stop, stride = test.operands[1], step.value
    changed = {
        statement.variable if isinstance(statement, Declare) else assigned_variable(statement)
        for statement in walk(body)
        if statement not in steps
    }
    used = stop.variables | stride.variables
    if stop.effects or stride.effects or start.variable in used or changed & (used | counter.variables):
        return None
    if not _is_positive(stride, values) or test.operator[0] != ("<" if step.operator == "+" else ">"):
        return None
    if step.operator == "-":
        if not counter.type.signed or not isinstance(stride, Literal):
            return None
        stride = build.literal(-stride.value, stride.type)
    if test.operator.endswith("="):
        # One further would wrap around. That is harmless only where C's counter would overflow anyway.
        is_safe = (stop in below and step.operator == "+") or not _may_be_extreme(stop, step.operator, values)
        if not is_safe and (not counter.type.signed or _may_leave(body)):
            return None
        stop = _one_further(stop, step.operator)
    return _Counted(start, loop, [*filter(None, steps)], [stop, stride])


def loop_steps(body: list[Statement], at_end: bool) -> list[Statement | None]:
    """The last statement of each path to the next trip."""
    steps = [body[-1] if body else None] if at_end else []
    for position, statement in enumerate(body):
        if isinstance(statement, Continue):
            steps.append(body[position - 1] if position else None)
        elif not isinstance(statement, While):
            for nested in statement.bodies:
                steps += loop_steps(nested, False)
    return steps


def _is_positive(value: Expression, values: _Assigned) -> bool:
    match value:
        case Literal():
            return 0 < value.value < 1 << 31
        case Builtin():
            return value.name.startswith(("blockDim", "gridDim", "warpSize"))
        case Convert() | Binary(operator="*" | "+"):
            is_wide = isinstance(value.type, IntType) and value.type.bits >= 32
            return is_wide and all(_is_positive(operand, values) for operand in value.operands)
        case Name() if only := _only_value(value.variable, values):
            return _is_positive(only, {})
    return False


def _may_be_extreme(value: Expression, direction: str, values: _Assigned) -> bool:
    """Whether it may be the last number of its type in a direction, which is + or -."""
    ctype = value.type
    assert isinstance(ctype, IntType)
    match value:
        case Literal():
            return value.value == (ctype.highest if direction == "+" else ctype.lowest)
        case Convert(operands=(inner,)):
            return not (inner.type.size < ctype.size and build.keeps_value(ctype, inner))
        case Binary(operator="+" | "-", operands=(_, Literal() as amount)):
            return not (ctype.signed and value.operator != direction and amount.value > 0)
        case Binary(operator="cdiv" | "//", operands=(_, Literal() as divisor)):
            return divisor.value < 2
        case Name() if only := _only_value(value.variable, values):
            return _may_be_extreme(only, direction, {})
    return True


def _may_leave(body: list[Statement], is_nested: bool = False) -> bool:
    """Whether a loop may end before its test says so. A function of the host may throw or exit."""
    return any(
        isinstance(statement, Return | Stop | Raise | Assert)
        or (isinstance(statement, Break) and not is_nested)
        or any(_may_not_return(part) for value in statement.values for part in value.walk())
        or any(_may_leave(nested, is_nested or isinstance(statement, While)) for nested in statement.bodies)
        for statement in body
    )


def _may_not_return(value: Expression) -> bool:
    if not isinstance(value, Call) or not value.behaviour & WRITES or isinstance(value.operands[0], Builtin):
        return False
    callee = build.callee_of(value)
    return callee is None or callee.decorator == "host"


def _only_value(variable: Variable, values: _Assigned) -> Expression | None:
    """That of a local variable which is assigned once."""
    assigned = values.get(variable, [])
    return assigned[0] if variable.scopes and len(assigned) == 1 else None


def _one_further(stop: Expression, operator: str) -> Expression:
    if isinstance(stop, Literal) and not stop.constant:
        return build.literal(stop.value + (1 if operator == "+" else -1), stop.type)
    if (
        isinstance(stop, Binary)
        and {operator, stop.operator} == {"+", "-"}
        and build.is_literal(stop.operands[1], 1)
    ):
        return stop.operands[0]
    return build.binary(operator, stop, build.literal(1, stop.type))
