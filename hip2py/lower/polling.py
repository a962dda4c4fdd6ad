"""Finds the loops that wait for another thread to change memory."""

from collections import defaultdict

from hip2py.lower import ir
from hip2py.lower.ir import Body, If, Loop, Op


def polling_loops(body: Body) -> dict[Loop, list[Op]]:
    """Each loop that branches on a read which it repeats unchanged, with those reads."""
    if not any(_reads_fresh_value(op) for op in ir.ops(body)):
        return {}
    polls = {node: _polled_reads(node) for node in ir.walk(body) if isinstance(node, Loop)}
    return {loop: reads for loop, reads in polls.items() if reads}


def _reads_fresh_value(op: Op) -> bool:
    if op.name == "atomic":
        # Adding a constant takes the next piece of work; it waits for nobody.
        counts = op.attr.operation in ("add", "sub", "inc", "dec") and op.args[1].attr != 0
        return op.attr.operation != "store" and not counts
    return op.name == "load" and bool(op.attr.volatile)


def _polled_reads(loop: Loop) -> list[Op]:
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
    reads, seen = [], set()
    while pending:
        op = pending.pop()
        if op in changing and op not in seen:
            seen.add(op)
            if _reads_fresh_value(op) and changing.isdisjoint(op.args):
                reads.append(op)
            pending += op.args
            if op.name == "get":
                pending += sets[op.attr] + (
                    [conditions[op.attr.owner]] if op.attr.owner in conditions else []
                )
    return reads
