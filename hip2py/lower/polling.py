"""Finds the loops that wait for another thread to change memory."""

from collections import defaultdict

from hip2py.lower import ir
from hip2py.lower.ir import Body, If, Loop, Op


def polling_loops(body: Body) -> set[Loop]:
    """The loops whose end depends on a read that they repeat unchanged."""
    if not any(_reads_fresh_value(op) for op in ir.ops(body)):
        return set()
    return {node for node in ir.walk(body) if isinstance(node, Loop) and _polls(node)}


def _reads_fresh_value(op: Op) -> bool:
    if op.name == "atomic":
        # Adding a constant takes the next piece of work; it waits for nobody.
        counts = op.attr.operation in ("add", "sub", "inc", "dec") and op.args[1].attr != 0
        return op.attr.operation != "store" and not counts
    return op.name == "load" and bool(op.attr.volatile)


def _polls(loop: Loop) -> bool:
    changing: set[Op] = set()
    sets: dict[ir.Register, list[Op]] = defaultdict(list)
    for op in ir.ops(loop.body):
        if op.name not in ir.PURE or not changing.isdisjoint(op.args):
            changing.add(op)
        if op.name == "set":
            sets[op.attr].append(op.args[0])
    inner = {node for node in ir.walk(loop.body) if isinstance(node, ir.Block)}
    pending = [
        node.condition
        for node in ir.walk(loop.body)
        if isinstance(node, If)
        and any(isinstance(end, ir.Exit) and end.target not in inner for end in ir.walk([node]))
    ]
    conditions = {node: node.condition for node in ir.walk(loop.body) if isinstance(node, If)}
    seen = set()
    while pending:
        op = pending.pop()
        if op in changing and op not in seen:
            seen.add(op)
            if _reads_fresh_value(op) and changing.isdisjoint(op.args):
                return True
            pending += op.args
            if op.name == "get":
                pending += sets[op.attr] + (
                    [conditions[op.attr.owner]] if op.attr.owner in conditions else []
                )
    return False
