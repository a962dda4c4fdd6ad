"""Finds whether a kernel's result may depend on the threads of a wavefront moving in step.

On a GPU, what one thread writes at a statement is there for its wavefront to read at the next, and no thread of it
writes before all have read. Programs rely on that without a barrier or `volatile`.
"""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from hip2py.lower import ir
from hip2py.lower.analysis import Analysis
from hip2py.lower.ir import Body, Loop, Op
from hip2py.lower.private import known_object
from hip2py.lower.shapes import LANE


class Exchange(IntEnum):
    """What may happen between two barriers."""

    NONE = 0
    # A thread writes over what another has read.
    OVERWRITE = 1
    # A thread reads what another has written.
    HANDOVER = 2


class _Use(NamedTuple):
    holder: Op | None
    # Equal for two accesses if each thread makes both within an element of its own.
    element: object
    writes: bool


def exchange_in(analysis: Analysis, is_one_wave: bool) -> Exchange:
    uses = _uses(analysis)
    for op in _rereads(analysis.body, uses):
        del uses[op]
    if not is_one_wave:
        _excuse_global_memory(uses, analysis)
    # A loop's second turn follows its first.
    loops = (2 * list(ir.ops(node.body)) for node in ir.walk(analysis.body) if isinstance(node, Loop))
    return max(_exchange_along(ops, uses) for ops in (ir.ops(analysis.body), *loops))


def _exchange_along(ops: Iterable[Op], uses: dict[Op, _Use]) -> Exchange:
    found = Exchange.NONE
    elements = defaultdict[tuple[Op | None, bool], set[object]](set)
    for op in ops:
        if op.name in ir.BARRIERS:
            elements.clear()
        elif use := uses.get(op):
            if any(other != use.element for other in elements[use.holder, not use.writes]):
                found = max(found, Exchange.OVERWRITE if use.writes else Exchange.HANDOVER)
            elements[use.holder, use.writes].add(use.element)
    return found


def _uses(analysis: Analysis) -> dict[Op, _Use]:
    shapes, originals = analysis.shapes, _originals(analysis.body)
    uses = {}
    for op, holder in analysis.memory.objects.items():
        if holder.name not in ("local", "arguments"):
            address, shape = op.args[0], shapes[op.args[0]]
            is_field = address.name == "offset" and address.args[1].name == "const"
            if is_field and 0 <= address.args[1].attr * address.attr < abs(shape.stride):
                address = address.args[0]
            element = originals.get(address, address) if shape.spread == LANE else op
            uses[op] = _Use(known_object(holder), element, op.name != "load")
    return uses


def _excuse_global_memory(uses: dict[Op, _Use], analysis: Analysis) -> None:
    """Two patterns are common there, and reach into other wavefronts if they reach other threads at all."""
    present, chosen = set(uses.values()), _chosen_by_data(analysis)
    for op, use in list(uses.items()):
        if ir.is_shared(analysis.memory.objects[op]):
            continue
        stride = analysis.shapes[op.args[0]].stride
        if op.args[0] in chosen:  # as in a graph
            del uses[op]
        elif stride and use._replace(writes=not use.writes) in present:  # updates a row or a plane apart
            uses[op] = use._replace(element=stride)


def _rereads(body: Body, uses: dict[Op, _Use]) -> list[Op]:
    """The loads of an element that the thread has read since the last barrier, and also writes: so in a swap."""
    present, seen, found = set(uses.values()), set[_Use](), []
    for op in ir.ops(body):
        if op.name in ir.BARRIERS:
            seen.clear()
        elif (use := uses.get(op)) and not use.writes and use._replace(writes=True) in present:
            found += [op] * (use in seen)
            seen.add(use)
    return found


def _chosen_by_data(analysis: Analysis) -> set[Op]:
    """The values that are made from what each thread reads for itself."""
    chosen: set[Op] = set()
    registers: set[ir.Register] = set()
    for op in ir.ops(analysis.body):
        is_data = op.name in ir.ACCESSES and analysis.shapes[op].spread == LANE
        if is_data or not chosen.isdisjoint(op.args) or (op.name == "get" and op.attr in registers):
            chosen.add(op)
            registers.update([op.attr] if op.name == "set" else [])
    return chosen


def _originals(body: Body) -> dict[Op, Op]:
    """The first op that computes the same as each, since a value is made afresh in every branch that needs it."""
    by_form: dict[object, Op] = {}
    originals: dict[Op, Op] = {}
    for op in ir.ops(body):
        if op.name in ir.PURE:
            form = op.name, op.type, op.attr, *(originals.get(arg, arg) for arg in op.args)
            originals[op] = by_form.setdefault(form, op)
    return originals
