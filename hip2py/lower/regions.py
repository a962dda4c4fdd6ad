"""Cuts a kernel at its barriers.

A construct that holds a barrier is *wide*: the whole block runs it in step, under a mask for each group.
Each run of other statements is a *region*, which becomes one loop over the groups.
"""

from collections.abc import Iterator
from itertools import groupby, takewhile

from hip2py.lower import ir
from hip2py.lower.ir import Body, Exit, If, Local, Loop, Node, Op
from hip2py.lower.private import Memory, known_object
from hip2py.lower.shapes import BLOCK, Shapes


def _is_barrier(node: Node) -> bool:
    return isinstance(node, Op) and node.name in ir.BARRIERS


def _with_barriers(body: Body) -> set[Node]:
    found: set[Node] = set()
    for node in reversed(list(ir.walk(body))):
        if _is_barrier(node) or any(not found.isdisjoint(part) for part in ir.bodies(node)):
            found.add(node)
    return found


def unsteady_loads(body: Body, memory: Memory) -> set[Op]:
    """Those at which a group may see what an earlier one wrote. The loads that open a region are not
    among them: they are made once, before any group runs."""
    unsteady: set[Op] = set()
    for region, _ in _regions(body, _with_barriers(body), repeated=False):
        opening = set(takewhile(lambda node: isinstance(node, Op) and not ir.has_effect(node), region))
        accesses = [op for op in ir.ops(region) if op.name in ir.ACCESSES]
        keys = {op: known_object(memory.objects[op]) for op in accesses}
        written = {keys[op] for op in accesses if op.name != "load"}
        unsteady.update(op for op in accesses if keys[op] in written and op not in opening)
    return unsteady


def find_wide(body: Body, shapes: Shapes) -> set[Node]:
    wide = _with_barriers(body)
    # The test that ends a wide loop is better made once than in every group.
    for owner in list(wide):
        for part in ir.bodies(owner):
            wide.update(node for node in part if _is_common_exit(node, shapes))
    # So is a test that lets the whole block do nothing.
    if body and isinstance(body[-1], If) and shapes.divergence[body[-1]] == BLOCK and not body[-1].orelse:
        if all(isinstance(op, Op) and (op.name in ir.PURE or op.name == "lookup") for op in body[:-1]):
            wide.add(body[-1])
    return wide


def _is_common_exit(node: Node, shapes: Shapes) -> bool:
    if not isinstance(node, If) or shapes.divergence[node] != BLOCK or node.orelse or not node.then:
        return False
    return isinstance(node.then[-1], Exit) and all(
        isinstance(op, Op) and op.name == "set" for op in node.then[:-1]
    )


def pairs_barriers(body: Body, wide: set[Node], shapes: Shapes) -> bool:
    """Whether some threads can be at a barrier inside an `if` while the others reach another one."""
    last = next((node for node in reversed(list(ir.walk(body))) if _is_barrier(node)), None)
    repeated = {inner for node in wide if isinstance(node, Loop) for inner in ir.walk(node.body)}
    for node in wide:
        if isinstance(node, If) and shapes.divergence[node] != BLOCK:
            arms = [arm for arm in ir.bodies(node) if not wide.isdisjoint(arm)]
            if len(arms) > 1 or node in repeated or all(inner is not last for inner in ir.walk(arms[0])):
                return True
    return False


def _regions(body: Body, wide: set[Node], repeated: bool) -> Iterator[tuple[Body, bool]]:
    for is_wide, run in groupby(body, wide.__contains__):
        if not is_wide:
            yield list(run), repeated
            continue
        for node in run:
            for part in ir.bodies(node):
                yield from _regions(part, wide, repeated or isinstance(node, Loop))


def locals_across_barriers(body: Body, wide: set[Node], memory: Memory) -> set[Local]:
    """The locals that each group needs its own copy of. The groups can take turns with the rest."""
    if not wide:
        return set()
    lasting = set(memory.escaping)
    seen: set[Local] = set()
    for region, repeated in _regions(body, wide, repeated=False):
        used, undeclared = set[Local](), set[Local]()
        _scan(region, memory, frozenset(), used, undeclared)
        lasting |= (used & seen) | (undeclared if repeated else set())
        seen |= used
    return lasting


def _scan(
    body: Body, memory: Memory, declared: frozenset[Local], used: set[Local], undeclared: set[Local]
) -> None:
    for node in body:
        for inner in ir.bodies(node):
            _scan(inner, memory, declared, used, undeclared)
        if isinstance(node, Op) and node.name == "declare":
            declared |= {node.args[0].attr[0]}
        elif isinstance(node, Op) and node in memory.objects and memory.objects[node].name == "local":
            local = memory.objects[node].attr[0]
            used.add(local)
            if local not in declared:
                undeclared.add(local)
