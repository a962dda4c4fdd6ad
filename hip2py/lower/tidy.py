"""Removes dead ops, and turns early exits into `else` branches where that says the same."""

from collections import defaultdict

from hip2py.lower import ir
from hip2py.lower.ir import Block, Body, Exit, If, Op

# A longer chain of early exits stays flat, since Python limits nesting.
_DEEPEST_ELSE = 6


def nest_early_exits(body: Body) -> None:
    for node in reversed(list(ir.walk(body))):
        if isinstance(node, Block):
            _drop_final_exits(node.body, node, _DEEPEST_ELSE)


def _ends_in_exit(body: Body, block: Block) -> bool:
    return bool(body) and isinstance(body[-1], Exit) and body[-1].target is block


def _drop_final_exits(body: Body, block: Block, depth: int) -> None:
    """`body` is the last thing that `block` runs."""
    if _ends_in_exit(body, block):
        body.pop()
    early = [i for i, node in enumerate(body) if isinstance(node, If) and _ends_in_exit(node.then, block)]
    if 0 < len(early) <= depth:
        branch = body[early[0]]
        assert isinstance(branch, If)
        branch.orelse += body[early[0] + 1 :]
        del body[early[0] + 1 :]
    if depth and body and isinstance(body[-1], If | Block):
        for inner in ir.bodies(body[-1]):
            _drop_final_exits(inner, block, depth - 1)


def remove_dead(body: Body) -> None:
    sets: dict[ir.Register, list[Op]] = defaultdict(list)
    pending: list[Op] = []
    for node in ir.walk(body):
        if type(node) is If:
            pending.append(node.condition)
        elif type(node) is Op:
            if node.name == "set":
                sets[node.attr].append(node)
            elif ir.has_effect(node):
                pending.append(node)
    live: set[Op] = set()
    while pending:
        op = pending.pop()
        if op not in live:
            live.add(op)
            pending += sets.pop(op.attr, ()) if op.name == "get" else op.args
    _keep(body, live)


def _keep(body: Body, live: set[Op]) -> None:
    kept: Body = []
    for node in body:
        if type(node) is Op:
            if node in live:
                kept.append(node)
            continue
        for inner in ir.bodies(node):
            _keep(inner, live)
        if not isinstance(node, If | Block) or any(ir.bodies(node)):
            kept.append(node)
    body[:] = kept
