"""Finds the locals that can live in registers: those only read and written at constant offsets."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from hip2py.lang.types import CType, FloatType, boolean
from hip2py.lower import ir
from hip2py.lower.builder import Builder, unsigned_of_size
from hip2py.lower.copies import integer_pieces
from hip2py.lower.ir import Body, Local, Op, const


@dataclass(eq=False)
class Slot:
    """Bytes of a local that every access covers wholly or not at all."""

    offset: int
    type: CType


Plan = dict[Local, list[Slot]]


def accessed_type(op: Op) -> CType:
    return op.args[1].type if op.name == "store" else op.type


def plan_promotion(body: Body) -> Plan:
    accesses: dict[Local, dict[tuple[int, CType], None]] = defaultdict(dict)
    refused: set[Local] = set()
    not_flags: set[Local] = set()
    for op in ir.ops(body):
        for index, arg in enumerate(op.args):
            if arg.name != "local":
                continue
            local, offset = arg.attr
            if op.name == "declare":
                accesses.setdefault(local, {})
            elif (
                index == 0
                and op.name in ("load", "store")
                and 0 <= offset <= local.size - accessed_type(op).size
            ):
                accesses[local][offset, accessed_type(op)] = None
                if local.size != 1 or (op.name == "store" and not _is_flag(op.args[1])):
                    not_flags.add(local)
            else:
                refused.add(local)
    plan = {local: _split(list(seen)) for local, seen in accesses.items() if local not in refused}
    # A bool is a byte in memory, but in a register it can be a mask.
    return plan | {local: [Slot(0, boolean)] for local in plan.keys() - not_flags if plan[local]}


def _is_flag(op: Op) -> bool:
    return op.args[0].type is boolean if op.name == "convert" else op.name == "const" and op.attr in (0, 1)


def _split(accesses: list[tuple[int, CType]]) -> list[Slot]:
    if len(accesses) == 1:
        return [Slot(*accesses[0])]
    # A pointer must stay one, to keep its origin; a float is cheaper as one.
    accesses.sort(key=lambda access: (access[1] is ir.ptr, isinstance(access[1], FloatType)))
    exact = {(offset, offset + ctype.size): ctype for offset, ctype in accesses}
    covered = {byte for start, end in exact for byte in range(start, end)}
    slots = []
    for start, end in pairwise(sorted({edge for span in exact for edge in span})):
        if (start, end) in exact:
            slots.append(Slot(start, exact[start, end]))
        elif start in covered:
            slots += [Slot(*piece) for piece in integer_pieces(start, end, widest=8)]
    return slots


def slots_under(slots: list[Slot], offset: int, size: int) -> list[Slot]:
    first, last = (bisect_left(slots, edge, key=lambda slot: slot.offset) for edge in (offset, offset + size))
    return slots[first:last]


def join_pieces(build: Builder, slots: list[Slot], values: list[Op], ctype: CType) -> Op:
    if len(slots) == 1:
        return build.bitcast(values[0], ctype)
    whole = const(unsigned_of_size(ctype.size), 0)
    for slot, value in zip(slots, values, strict=True):
        piece = build.convert(build.bitcast(value, unsigned_of_size(slot.type.size)), whole.type)
        whole = build.binary("or", whole, build.binary("shl", piece, (slot.offset - slots[0].offset) * 8))
    return build.bitcast(whole, ctype)


def cut_pieces(build: Builder, slots: list[Slot], value: Op) -> list[Op]:
    if len(slots) == 1:
        return [build.bitcast(value, slots[0].type)]
    whole = build.bitcast(value, unsigned_of_size(value.type.size))
    pieces = []
    for slot in slots:
        shifted = build.binary("shr", whole, (slot.offset - slots[0].offset) * 8)
        pieces.append(build.bitcast(build.convert(shifted, unsigned_of_size(slot.type.size)), slot.type))
    return pieces
