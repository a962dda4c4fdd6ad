"""Rewrites finished statements into the forms that a person would have written."""

from collections import Counter

from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import (
    Assign,
    Break,
    Continue,
    Evaluate,
    If,
    Literal,
    Raise,
    Return,
    Statement,
    Try,
    Variable,
    assigned_variable,
    reads_of,
    walk,
)

_DEEPEST_TEST = 20


def tidy(body: list[Statement]) -> None:
    _return_constants(body)
    for block in reversed([body, *(nested for statement in walk(body) for nested in statement.bodies)]):
        block[:] = _with_finally([_tidied(statement) for statement in block])
    if body and isinstance(body[-1], Return) and not body[-1].values:
        body.pop()


def _return_constants(body: list[Statement]) -> None:
    """`result = 0`, then destructors, then `return result`."""

    def sets_result(statement: Statement) -> bool:
        variable = statement.variable if isinstance(statement, Assign) else None
        is_result = variable and variable.temporary and variable.name == "result" and not variable.escaped
        return bool(is_result) and isinstance(statement.values[1], Literal)

    def propagate(setter: Statement, statements: list[Statement]) -> None:
        (variable,) = setter.values[0].variables
        for statement in statements:
            if isinstance(statement, Return):
                statement.values = [
                    build.substitute(value, variable, setter.values[1]) for value in statement.values
                ]

    blocks = [body, *(nested for statement in walk(body) for nested in statement.bodies)]
    for block in blocks:
        start = next(
            (n for n in reversed(range(len(block))) if not isinstance(block[n], Evaluate | Return)), None
        )
        if start is not None and isinstance(block[-1], Return) and sets_result(block[start]):
            propagate(block[start], block[start:])
            del block[start]
    writes: Counter[Variable | None] = Counter(map(assigned_variable, walk(body)))
    for setter in filter(sets_result, body[:]):
        if writes[assigned_variable(setter)] == 1:
            propagate(setter, list(walk(body)))
            if all(setter.values[0].variables.isdisjoint(reads_of(statement)) for statement in walk(body)):
                body.remove(setter)


def _tidied(statement: Statement) -> Statement:
    if not isinstance(statement, If) or statement.bodies[1] or len(statement.bodies[0]) != 1:
        return statement
    test, (inner,) = statement.values[0], statement.bodies[0]
    if (
        isinstance(inner, If)
        and not inner.bodies[1]
        and max(test.depth, inner.values[0].depth) < _DEEPEST_TEST
    ):
        return If(statement.location, [build.logical("and", test, inner.values[0])], inner.bodies)
    # A store to memory must stay conditional, or it could race.
    if isinstance(inner, Assign) and inner.variable and not inner.variable.escaped:
        if extreme := build.as_extreme(test, inner.value, inner.target):
            return Assign(statement.location, [inner.target, extreme])
    return statement


def _with_finally(block: list[Statement]) -> list[Statement]:
    """A cleanup that the next statements repeat is a `finally`."""
    result: list[Statement] = []
    position = 0
    while position < len(block):
        result.append(statement := block[position])
        position += 1
        if (
            isinstance(statement, Try)
            and not statement.catches
            and isinstance(statement.bodies[1][-1], Raise)
        ):
            cleanup = statement.bodies[1][:-1]
            following = block[position : position + len(cleanup)]
            leaves = any(isinstance(part, Return | Break | Continue) for part in walk(statement.bodies[0]))
            is_simple = all(isinstance(part, Evaluate) for part in (*cleanup, *following))
            if (
                not leaves
                and is_simple
                and [part.values for part in cleanup] == [part.values for part in following]
            ):
                statement.bodies[1], statement.is_final = following, True
                position += len(cleanup)
    return result
