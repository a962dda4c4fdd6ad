"""Finds the `while` loops that `for ... in range` says better."""

from collections import Counter
from typing import NamedTuple

from hip2py.lang.types import IntType
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import (
    Assign,
    Binary,
    Builtin,
    Compare,
    Continue,
    Convert,
    Declare,
    Expression,
    ForRange,
    Literal,
    Name,
    Statement,
    Variable,
    While,
    assigned_variable,
    falls_through,
    reads_of,
    walk,
)


class _Counted(NamedTuple):
    block: list[Statement]
    start: Assign
    loop: While
    steps: list[Statement]
    bounds: list[Expression]  # stop and step


def use_ranges(body: list[Statement]) -> None:
    reads = Counter(variable for statement in walk(body) for variable in reads_of(statement))
    values: dict[Variable, list[Expression | None]] = {}
    for statement in walk(body):
        if isinstance(statement, Assign) and (variable := assigned_variable(statement)):
            values.setdefault(variable, []).append(statement.value if statement.variable else None)

    found: dict[Variable, list[_Counted]] = {}
    for block in (body, *(nested for statement in walk(body) for nested in statement.bodies)):
        for start, loop in zip(block, block[1:], strict=False):
            if isinstance(start, Assign) and start.variable and isinstance(loop, While) and loop.values:
                if counted := _match(block, start, loop, values):
                    found.setdefault(start.variable, []).append(counted)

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
    for block in [body, *(nested for statement in walk(body) for nested in statement.bodies)]:
        block[:] = [ranges.get(statement, statement) for statement in block if statement not in dropped]


def _match(
    block: list[Statement], start: Assign, loop: While, values: dict[Variable, list[Expression | None]]
) -> _Counted | None:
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
        stop = _one_further(stop, step.operator)
    return _Counted(block, start, loop, [*filter(None, steps)], [stop, stride])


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


def _is_positive(value: Expression, values: dict[Variable, list[Expression | None]]) -> bool:
    match value:
        case Literal():
            return 0 < value.value < 1 << 31
        case Builtin():
            return value.name.startswith(("blockDim", "gridDim", "warpSize"))
        case Convert() | Binary(operator="*" | "+"):
            is_wide = isinstance(value.type, IntType) and value.type.bits >= 32
            return is_wide and all(_is_positive(operand, values) for operand in value.operands)
        case Name() if value.variable.scopes and len(assigned := values.get(value.variable, [])) == 1:
            return assigned[0] is not None and _is_positive(assigned[0], {})
    return False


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
