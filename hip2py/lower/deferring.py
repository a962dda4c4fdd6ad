"""Finds the atomic additions that a worker may gather in a copy of its own, and make when it has finished.

Workers that share a histogram would otherwise fight over its cache lines at every addition. No thread can tell,
provided that the kernel uses no sum, orders nothing by fences or other atomics, and does not read the object.
"""

from hip2py.lower import ir
from hip2py.lower.abi import DEFERRED_TYPES, MOST_DEFERRED
from hip2py.lower.ir import Body, Op
from hip2py.lower.private import Memory, known_object

_ORDERING = {"threadfence", "grid_sync", "call", "call_pointer"}


def deferred_additions(body: Body, memory: Memory) -> dict[Op, list[Op]]:
    """Each such addition, with an access to every other object that only the launch can tell from its own."""
    used = {arg for node in ir.walk(body) for arg in ir.operands(node)}
    accesses = [op for op, holder in memory.objects.items() if not _is_own(holder)]
    additions = [op for op in accesses if op.name == "atomic"]
    if (
        any(op.name in _ORDERING for op in ir.ops(body))
        or any(op.attr.volatile or not known_object(memory.objects[op]) for op in accesses)
        or any(op in used or op.attr.operation not in ("add", "sub") for op in additions)
    ):
        return {}
    # One access of each kind to each object.
    uses = {(memory.objects[op], op.type if op.name == "atomic" else None): op for op in accesses}
    holders = [holder for holder, _ in uses]
    chosen = [holder for holder, ctype in uses if ctype in DEFERRED_TYPES and holders.count(holder) == 1]
    return {
        op: [other for (holder, _), other in uses.items() if holder is not memory.objects[op]]
        for op in additions
        if memory.objects[op] in chosen[:MOST_DEFERRED]
    }


def _is_own(holder: Op) -> bool:
    return holder.name in ("local", "arguments") or ir.is_shared(holder)
