"""Shrinks the graph: the blocks of `&&`, `||`, `?:` and `assert` become expressions and statements again."""

from collections.abc import Callable
from dataclasses import replace

from hip2py.lift.flow.folding import Folder, unwindings
from hip2py.lift.flow.graph import Node, reachable
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import is_pinned
from hip2py.lift.tree.syntax import (
    PINNED,
    WRITES,
    Assert,
    Assign,
    Call,
    Convert,
    Evaluate,
    Expression,
    If,
    Launch,
    Literal,
    Match,
    Name,
    Reference,
    Return,
    Statement,
    Stop,
    Variable,
)

_LONGEST_COPY = 6  # statements
_DEEPEST_TEST = 40


def reduce_graph(entry: Node, rewrite: Callable[[Node], bool] = lambda entry: False) -> None:
    """`rewrite` may change the folded graph, and says whether it did."""
    _drop_impossible_edges(entry)
    nodes = reachable(entry)
    folder = Folder(statement for node in nodes for statement in node.statements)
    _return_early(nodes, folder)
    nodes = reachable(entry)
    for node in reversed(nodes):
        node.statements = folder.drop_unused(node.statements)
    for node in nodes:
        statements, node.statements = node.statements, []
        for statement in statements:
            folder.push(node.statements, statement)

    _apply_rules(nodes, folder)
    if rewrite(entry):
        nodes = reachable(entry)
        folder = Folder(statement for node in nodes for statement in node.statements)
        _return_early(nodes, folder)
        for node in reversed(nodes := reachable(entry)):
            node.statements = folder.drop_unused(node.statements)
        _apply_rules(nodes, folder)

    nodes = reachable(entry)
    for node in nodes:
        _put_source_order_first(node)
    for node in sorted(nodes, key=lambda node: -node.index):
        _copy_fallthrough(node)
    for node in reversed(nodes):
        if (
            not node.statements
            and node is not entry
            and node.extent < 0
            and node.targets != [node]
            and not _starts_handler(node)
        ):
            for source in dict.fromkeys(node.sources):
                source.redirect(node, node.targets[0])
            node.retarget([])


def _apply_rules(nodes: list[Node], folder: Folder) -> None:
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        changed = False
        while (node is nodes[0] or node.sources) and any(rule(node, folder) for rule in _RULES):
            changed = True
        if changed and len(node.sources) == 1:
            pending.append(node.sources[0])


def is_copyable(statements: list[Statement]) -> bool:
    """A call may hold a barrier or a wavefront operation, at which the lanes must be together."""
    parts = (part for statement in statements for value in statement.values for part in value.walk())
    simple = all(isinstance(statement, Assign | Evaluate | Return) for statement in statements)
    return (
        simple
        and len(statements) <= _LONGEST_COPY
        and not any(isinstance(part, Call | Launch) and not _may_repeat(part) for part in parts)
    )


def _may_repeat(call: Expression) -> bool:
    """A host function has no lanes; but a copy could stand in the wrong `try`."""
    callee = build.callee_of(call)
    is_host = callee is not None and callee.decorator == "host"
    return (
        isinstance(call, Call) and (is_host or not call.behaviour & (PINNED | WRITES)) and not call.unwinding
    )


def _starts_handler(node: Node) -> bool:
    return any(source.label == "handlers" for source in node.sources)


def _drop_impossible_edges(entry: Node) -> None:
    for node in reachable(entry):
        branch = node.branch
        if isinstance(branch, If) and isinstance(test := branch.values[0], Literal):
            node.statements.pop()
            node.retarget([node.targets[not test.value]])
        elif isinstance(branch, Match) and node.targets[-1].label == "unreachable":
            branch.cases[-2:] = [[]]
            node.retarget(node.targets[:-1])
            if len(node.targets) == 1:
                node.statements.pop()


def _return_early(nodes: list[Node], folder: Folder) -> None:
    """clang turns each `return x` into an assignment and a jump to a block that returns the variable."""
    for node in nodes:
        match node.statements:
            case [Assign(values=[Name() as loaded, Name() as kept]), Return(values=[returned]) as last]:
                if _is_only(returned, loaded.variable):
                    folder.count(last, -1)
                    folder.count(node.statements.pop(0), -1)
                    last.values = [_replaced(returned, loaded, kept)]
                    folder.count(last, 1)
        is_shared = len(node.statements) == 1 and node.label.startswith(("return", "cleanup", "nrvo"))
        if is_shared and isinstance(final := node.statements[0], Return) and final.values:
            for source in [source for source in node.sources if len(source.targets) == 1]:
                location = source.statements[-1].location if source.statements else None
                source.statements.append(Return(location or final.location, list(final.values)))
                folder.count(source.statements[-1], 1)
                source.retarget([])
            if not node.sources and node is not nodes[0]:
                folder.count(final, -1)
    for node in reachable(nodes[0]):
        match node.statements[-2:]:
            case [Assign(variable=variable) as assignment, Return(values=[returned]) as last] if (
                variable and _is_only(returned, variable)
            ):
                folder.count(node.statements.pop(-2), -1)
                folder.count(last, -1)
                last.values = [_replaced(returned, assignment.target, assignment.value)]
                last.location = assignment.location
                folder.count(last, 1)


def _is_only(expression: Expression, variable: Variable) -> bool:
    """Whether an expression is a variable that nothing else can see, perhaps converted."""
    while isinstance(expression, Convert | Reference):
        expression = expression.operands[0]
    return expression == build.name(variable) and variable.temporary and not variable.escaped


def _replaced(expression: Expression, old: Expression, new: Expression) -> Expression:
    if expression == old:
        return new
    operands = [_replaced(operand, old, new) for operand in expression.operands]
    return build.rebuild(expression, operands) if operands else expression


def _merge_next(node: Node, folder: Folder) -> bool:
    if len(node.targets) != 1 or len((following := node.targets[0]).sources) != 1 or following is node:
        return False
    if following.index > node.limit:
        return False
    for statement in following.statements:
        folder.push(node.statements, statement)
    node.retarget(following.targets)
    following.retarget([])
    return True


def _test_of(node: Node, side: int) -> Expression:
    """The condition under which a branch takes one of its two sides."""
    test = node.statements[-1].values[0]
    return build.negate(test) if side else test


def _short_circuit(node: Node, folder: Folder) -> bool:
    for side, second in enumerate(node.targets if isinstance(node.branch, If) else []):
        other = node.targets[1 - side]
        if second is node or len(second.sources) != 1 or len(second.statements) != 1:
            continue
        if not isinstance(second.branch, If) or other not in second.targets or second.index > node.limit:
            continue
        if len(unwindings(_test_of(node, 0), _test_of(second, 0))) > 1:
            continue
        if max(_test_of(node, 0).depth, _test_of(second, 0).depth) > _DEEPEST_TEST:
            continue
        if second.targets[1] is other:
            test = build.logical("and", _test_of(node, side), _test_of(second, 0))
        else:
            test = build.logical("or", _test_of(node, 1 - side), _test_of(second, 0))
        node.statements[-1].values = [test]
        node.retarget(second.targets)
        second.retarget([])
        return True
    return False


def _choose_value(node: Node, folder: Folder) -> bool:
    if not isinstance(node.branch, If):
        return False
    yes, no = node.targets
    if any(len(arm.sources) != 1 or len(arm.statements) != 1 or len(arm.targets) != 1 for arm in (yes, no)):
        return False
    first, second = yes.statements[0], no.statements[0]
    if not (isinstance(first, Assign) and isinstance(second, Assign) and yes.targets == no.targets):
        return False
    if not first.variable or first.variable is not second.variable or first.value.depth > _DEEPEST_TEST:
        return False
    if second.value.depth > _DEEPEST_TEST or not (first.variable.temporary or yes.label.startswith("cond.")):
        return False
    if len(unwindings(_test_of(node, 0), first.value, second.value)) > 1 or is_pinned(first.variable.type):
        return False
    branch = node.statements.pop()
    side = int(no.index < yes.index)
    test = build.negate(branch.values[0]) if side else branch.values[0]
    values = (second.value, first.value) if side else (first.value, second.value)
    node.retarget(yes.targets)
    yes.retarget([])
    no.retarget([])
    chosen = Assign(branch.location, [first.target, build.conditional(test, *values)])
    for old in (branch, first, second):
        folder.count(old, -1)
    folder.count(chosen, 1)
    folder.push(node.statements, chosen)
    return True


def _assertion(node: Node, folder: Folder) -> bool:
    for side, failure in enumerate(node.targets if isinstance(node.branch, If) else []):
        match failure.statements:
            case [Assert(values=[Literal()]) as failed, Stop()] if len(failure.sources) == 1:
                test = _test_of(node, 1 - side)
                node.statements[-1] = Assert(failed.location, [test], text=failed.text)
                node.retarget([node.targets[1 - side]])
                return True
    return False


_RULES = (_merge_next, _short_circuit, _choose_value, _assertion)


def _put_source_order_first(node: Node) -> None:
    if isinstance(node.branch, If) and node.targets[0].index > node.targets[1].index:
        node.branch.values = [_test_of(node, 1)]
        node.targets.reverse()


def _copy_fallthrough(case: Node) -> None:
    """Python's cases do not fall into each other, so a short one is repeated in those that fall into it."""
    if not case.label.startswith(("sw.bb", "sw.default")) or len(case.targets) > 1 or case.extent >= 0:
        return
    if is_copyable(case.statements):
        for source in [source for source in case.sources if len(source.targets) == 1]:
            source.statements += [replace(statement) for statement in case.statements]
            source.retarget(list(case.targets))
