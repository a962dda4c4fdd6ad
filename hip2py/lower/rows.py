"""Finds the loads by which each thread walks along a row of its own.

A gather would fetch one element for each lane, turn after turn. A tile is the next stretch of every lane's
row, read as vectors and transposed, from which each turn takes one vector.
"""

from typing import NamedTuple

from hip2py.lower.analysis import Analysis
from hip2py.lower.ir import Op
from hip2py.lower.loops import Course
from hip2py.lower.shapes import LANE

MOST_TILE_BYTES = 64
# With longer steps, a tile serves too few turns to repay its making.
_LONGEST_STEP = 16
# Lanes that are closer than this are read as one run.
_NEAREST_ROWS = 32


class Row(NamedTuple):
    # The load is of the bytes at `offset` from here, as the fields of a record are.
    address: Op
    offset: int
    step: int
    # The size of the words that are transposed.
    unit: int


def walks_own_row(access: Op, course: Course, analysis: Analysis) -> bool:
    address = access.args[0]
    shape, step = analysis.shapes[address], course.step(address)
    is_apart = shape.level == LANE or abs(shape.stride) >= _NEAREST_ROWS
    return is_apart and step is not None and 0 <= step <= _LONGEST_STEP and address not in analysis.regular


def row_of(op: Op, course: Course, analysis: Analysis) -> Row | None:
    if op.name != "load" or op.type.size > 8 or not walks_own_row(op, course, analysis):
        return None
    address, size, step = op.args[0], op.type.size, course.step(op.args[0]) or 0
    if step % size or analysis.memory.objects[op].name == "local" or course.rivals(op) is None:
        return None
    if address.name == "offset" and address.args[1].name == "const":
        offset = address.args[1].attr
        if offset % size == 0 and 0 <= offset <= _LONGEST_STEP - size:
            return Row(address.args[0], offset, step, max(size, 4))
    return Row(address, 0, step, max(size, 4))
