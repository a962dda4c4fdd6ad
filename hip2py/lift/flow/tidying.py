"""Rewrites finished statements into the forms that a person would have written."""

from collections import Counter
from itertools import zip_longest

from hip2py.lift.flow.try_blocks import scopes_of
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import is_composite
from hip2py.lift.tree.syntax import (
    AddressOf,
    Assign,
    AssignAll,
    Break,
    Continue,
    Element,
    Evaluate,
    Expression,
    If,
    Literal,
    Member,
    Name,
    Raise,
    Return,
    Statement,
    Try,
    Variable,
    assigned_variable,
    blocks_of,
    reads_of,
    walk,
)

_DEEPEST_TEST = 20
_LONGEST_ARM, _LONGEST_CHAIN = 3, 8  # statements


def tidy(body: list[Statement]) -> None:
    _return_constants(body)
    _drop_idle_tests(body)
    _drop_needless_temporaries(body)
    for block in reversed(blocks_of(body)):
        block[:] = [part for statement in _with_finally(block) for part in _flatter(_tidied(statement))]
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

    for block in blocks_of(body):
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


def _drop_idle_tests(body: list[Statement]) -> None:
    """They guarded a destructor that does nothing."""
    for block in reversed(blocks_of(body)):
        block[:] = [s for s in block if not isinstance(s, If) or any(s.bodies) or not _is_hidden(s.values[0])]


def _is_hidden(test: Expression) -> bool:
    return (
        not test.effects and bool(test.variables) and all(variable.temporary for variable in test.variables)
    )


def _drop_needless_temporaries(body: list[Statement]) -> None:
    """Those that nothing reads any more, that of `a[i] = b[i] = x`, and the copy in `if p: delete(p)`."""
    reads = Counter(variable for statement in walk(body) for variable in reads_of(statement))
    for block in blocks_of(body):
        _chain_assignments(block, reads)
        dropped = set()
        for statement, following in zip_longest(block, block[1:]):
            variable = statement.variable if isinstance(statement, Assign) else None
            if not variable or not variable.temporary or variable.escaped or statement.values[1].effects:
                continue
            if not reads[variable]:
                dropped.add(statement)
            elif isinstance(value := statement.values[1], Name) and isinstance(following, If):
                users = [following, *following.bodies[0][:_LONGEST_ARM]]
                is_all = reads[variable] == sum(read is variable for user in users for read in reads_of(user))
                if is_all and all(isinstance(user, Evaluate) for user in users[1:]):
                    dropped.add(statement)
                    for user in users:
                        user.values = [build.substitute(v, variable, value) for v in user.values]
        block[:] = [statement for statement in block if statement not in dropped]


def _chain_assignments(block: list[Statement], reads: Counter[Variable]) -> None:
    for position in reversed(range(len(block))):
        first = block[position]
        variable = first.variable if isinstance(first, Assign) else None
        if not variable or not variable.temporary or variable.escaped or is_composite(variable.type):
            continue
        if isinstance(first.values[1], AddressOf):  # It may be written as an array, which a chain would copy.
            continue
        copies = block[position + 1 : position + 1 + min(reads[variable], _LONGEST_CHAIN)]
        if 1 < len(copies) == reads[variable] and all(_stores(copy, first.values[0]) for copy in copies):
            values = [first.values[1], *(copy.values[0] for copy in copies)]
            block[position : position + len(values)] = [AssignAll(first.location, values)]


def _stores(statement: Statement, value: Expression) -> bool:
    is_plain = isinstance(statement, Assign) and not statement.operator and statement.value == value
    return is_plain and isinstance(statement.values[0], Element | Member)


def _is_cleanup(statement: Statement) -> bool:
    """Whether it is a `try` whose handler only passes the exception on, after steps that cannot throw."""
    if not isinstance(statement, Try) or statement.catches or statement.is_final:
        return False
    *steps, last = statement.bodies[1]
    return isinstance(last, Raise) and not any(scopes_of(step) for step in walk(steps))


def _flatter(statement: Statement) -> list[Statement]:
    """A cleanup that does nothing needs no `try`, and two of the same code need only one."""
    if not _is_cleanup(statement):
        return [statement]
    tried, handler = statement.bodies
    if len(handler) == 1:
        return tried
    if len(tried) == 1 and _is_cleanup(inner := tried[0]):
        statement.bodies = [inner.bodies[0], [*inner.bodies[1][:-1], *handler]]
    return [statement]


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
                cleanup
                and not leaves
                and is_simple
                and [part.values for part in cleanup] == [part.values for part in following]
            ):
                statement.bodies[1], statement.is_final = following, True
                position += len(cleanup)
    return result
