"""Estimates the cycles that a thread takes, as a lane and on its own. Only their ratios matter."""

from typing import NamedTuple

from hip2py.lang.types import boolean
from hip2py.lower import ir
from hip2py.lower.analysis import Analysis
from hip2py.lower.fields import field_access, joined_stores
from hip2py.lower.ir import Body, Exit, If, Loop, Op
from hip2py.lower.rows import row_of, walks_own_row
from hip2py.lower.shapes import LANE
from hip2py.lower.slots import accessed_type
from hip2py.lower.tables import table_of

_TURNS = 8
# A group stays in a loop until its last lane leaves. Lengths that come from data can be very uneven.
_WAITING, _WAITING_FOR_LISTS = 1.8, 4
# A thread on its own takes one arm of a branch, and may be predicted wrongly.
_SHARE_OF_AN_ARM = 0.6
_WRONG_PREDICTION = 12
_SHORTEST_TURN = 2
_OP, _SLOW_OP, _ACCESS, _ATOMIC = 0.3, 4, 0.8, 3
# For each lane.
_GATHER, _SCATTER, _NEAR, _TILED = 1.5, 2.5, 0.4, 0.3
# Long rows are often a power of two apart, so that their lines drive each other out of the cache.
_ROW_SCATTER = 5
# For each byte of a vector.
_VECTOR_BYTE = 1 / 100


class Cost(NamedTuple):
    as_lane: float
    alone: float
    # Whether some access takes a gather or a scatter.
    is_scattered: bool


def estimate(analysis: Analysis, width: int) -> Cost:
    return _Estimator(analysis, width).cost(analysis.body, None)


class _Estimator:
    def __init__(self, analysis: Analysis, width: int) -> None:
        self._analysis, self._shapes, self._width = analysis, analysis.shapes, width
        self._joined = joined_stores(analysis.body, analysis.shapes)

    def cost(self, body: Body, loop: Loop | None) -> Cost:
        """`loop` is given if this is its own body."""
        parts = [self._of_node(node, loop) for node in body]
        return Cost(
            sum(part.as_lane for part in parts),
            sum(part.alone for part in parts),
            any(part.is_scattered for part in parts),
        )

    def _of_node(self, node: ir.Node, loop: Loop | None) -> Cost:
        if isinstance(node, Op):
            return self._of_access(node, loop) if node.name in ir.ACCESSES else self._of_op(node)
        if isinstance(node, Loop):
            as_lane, alone, is_scattered = self.cost(node.body, node)
            waiting = self._waiting(node)
            alone = _TURNS * max(alone, _SHORTEST_TURN) + _WRONG_PREDICTION * (waiting > 1)
            return Cost(_TURNS * as_lane * waiting, alone, is_scattered)
        cost = self.cost([inner for part in ir.bodies(node) for inner in part], None)
        diverges = isinstance(node, If) and self._shapes[node.condition].level == LANE
        return cost._replace(alone=cost.alone * _SHARE_OF_AN_ARM) if diverges else cost

    def _waiting(self, loop: Loop) -> float:
        """Lanes whose counters are neighbours, as in a loop that strides over the grid, leave almost together."""
        leaves = self._shapes.escapes[loop]
        tests = [
            node.condition
            for node in ir.walk(loop.body)
            if isinstance(node, If)
            and any(isinstance(end, Exit) and end.target in leaves for end in node.then)
        ]
        comparisons = (test.args[0] if test.name == "xor" else test for test in tests)
        if all(self._shapes[arg].level != LANE for test in comparisons for arg in test.args or [test]):
            return 1
        course = self._analysis.courses.get(loop)
        return _WAITING_FOR_LISTS if course and course.count and course.count.end.name == "load" else _WAITING

    def _of_op(self, op: Op) -> Cost:
        if op.name not in ir.PURE:
            return Cost(0, 0, False)
        alone = _SLOW_OP if op.name in ("div", "rem", "sqrt") and op.args[-1].name != "const" else _OP
        if self._shapes[op].level != LANE or op.type is boolean:
            return Cost(alone / self._width, alone, False)
        return Cost(alone / _OP * op.type.size * _VECTOR_BYTE * (op.name != "offset"), alone, False)

    def _of_access(self, op: Op, loop: Loop | None) -> Cost:
        analysis, shape, size = self._analysis, self._shapes[op.args[0]], accessed_type(op).size
        if op.name == "atomic":
            return Cost(_ATOMIC if shape.spread == LANE else _OP, _ATOMIC, False)
        if shape.level != LANE and abs(shape.stride) <= size:
            return Cost(_ACCESS / self._width + 2 * abs(shape.stride) * _VECTOR_BYTE, _ACCESS, False)
        course = analysis.courses.get(loop) if loop else None
        if course and row_of(op, course, analysis):
            return Cost(_TILED, _ACCESS, False)
        if field_access(op, self._shapes):
            passes = 1 if op.name == "load" else 4 * bool(self._joined[op])
            return Cost(passes * shape.stride * _VECTOR_BYTE, _ACCESS, False)
        if op.args[0] in analysis.regular or table_of(op, analysis):
            return Cost(_NEAR, _ACCESS, False)
        if course and op.name == "store" and walks_own_row(op, course, analysis):
            return Cost(_ROW_SCATTER, _ACCESS, True)
        return Cost(_GATHER if op.name == "load" else _SCATTER, _ACCESS, True)
