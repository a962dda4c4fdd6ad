"""Names a function's variables. Python has no block scope, so some of C's must be told apart."""

from collections import defaultdict
from collections.abc import Container

from hip2py.lift.tree import names
from hip2py.lift.tree.definitions import Body, is_pinned
from hip2py.lift.tree.syntax import Declare, ForRange, Name, Variable, reads_of, walk


def _may_share(first: Variable, second: Variable) -> bool:
    if (
        is_pinned(first.type)
        or not first.scopes
        or not second.scopes
        or first.type is not second.type
        or first.align != second.align
    ):
        return False
    return first.scopes[0] not in second.scopes and second.scopes[0] not in first.scopes


def name_variables(body: Body, reserved: Container[str]) -> dict[Variable, str]:
    # The first and the last statement that mention each.
    spans = {variable: [-1, -1] for variable in body.parameters}
    read = set(body.parameters)
    for position, statement in enumerate(walk(body.statements)):
        read.update(reads_of(statement))
        if not isinstance(statement, Declare):
            for value in statement.values:
                for part in value.walk():
                    if isinstance(part, Name):
                        spans.setdefault(part.variable, [position, position])[1] = position
        if isinstance(statement, ForRange):
            read.update(statement.values[0].variables)

    chosen: dict[Variable, str] = {}
    holders: dict[str, Variable] = {}
    attempts: dict[str, int] = defaultdict(int)
    for variable in sorted(spans, key=lambda variable: variable.temporary):
        stem = variable.name if variable in read or variable.name.startswith("_") else f"_{variable.name}"
        is_numbered = variable.temporary or not variable.scopes
        attempt = attempts[stem] if is_numbered else 0
        while True:
            attempt += 1
            name = stem if attempt == 1 else names.numbered(stem, attempt)
            last = holders.get(name)
            if name not in reserved and (
                last is None or (spans[last][1] < spans[variable][0] and _may_share(last, variable))
            ):
                break
        attempts[stem] = attempt if is_numbered else attempts[stem]
        holders[name] = variable
        chosen[variable] = name
    return chosen
