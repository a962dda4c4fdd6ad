"""Undoes the way in which clang shares one call of a destructor among all the ways out of a scope.

Each way out sets a variable, runs the shared calls, and then branches on that variable. Here each gets
its own copy of the calls instead. Only host code is treated so, since lanes would no longer meet there.
"""

from dataclasses import replace

from hip2py.lift.flow.graph import Node, reachable
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.syntax import Assign, Expression, If, Literal, Match, Name, Statement, Variable

_SHARED_BLOCKS = ("cleanup", "nrvo", "for.cond.cleanup", "while.exit", "edge")
_FLAGS = ("cleanup_dest", "nrvo")
_LONGEST_PATH = 60  # statements


def thread_cleanups(entry: Node) -> bool:
    changed = False
    for node in reachable(entry):
        known = _flags_set_by(node.statements)
        if known and node.branch and (target := _taken(node, node.branch, known)):
            node.statements.pop()
            node.retarget([target])
            changed = True
        if known and len(node.targets) == 1:
            changed |= _follow(node, known)
    return changed


def _flags_set_by(statements: list[Statement]) -> dict[Variable, int | float]:
    return {
        statement.variable: statement.value.value
        for statement in statements
        if isinstance(statement, Assign) and statement.variable and isinstance(statement.value, Literal)
        if statement.variable.temporary and statement.variable.name.startswith(_FLAGS)
    }


def _follow(node: Node, known: dict[Variable, int | float]) -> bool:
    copies: list[Statement] = []
    current, changed, seen = node.targets[0], False, {node}
    while current not in seen and current.label.startswith(_SHARED_BLOCKS) and current.targets:
        seen.add(current)
        branch = current.branch
        body = current.statements[:-1] if branch else current.statements
        copies += [replace(statement) for statement in body]
        known |= _flags_set_by(body)
        following = _taken(current, branch, known) if branch else current.targets[0]
        if following is None or len(copies) > _LONGEST_PATH:
            break
        if branch:
            node.statements += copies
            node.retarget([following])
            copies, changed = [], True
        current = following
    return changed


def _taken(node: Node, branch: Statement, known: dict[Variable, int | float]) -> Node | None:
    value = _with_known(branch.values[0], known) if branch.values else None
    if not isinstance(value, Literal):
        return None
    if isinstance(branch, If):
        return node.targets[not value.value]
    assert isinstance(branch, Match)
    return next(t for t, cases in zip(node.targets, branch.cases, strict=True) if not cases or value in cases)


def _with_known(value: Expression, known: dict[Variable, int | float]) -> Expression:
    if isinstance(value, Name) and value.variable in known:
        return build.literal(known[value.variable], value.type)
    return (
        build.rebuild(value, [_with_known(operand, known) for operand in value.operands])
        if value.operands
        else value
    )
