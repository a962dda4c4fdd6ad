"""Estimates how well a kernel fits its lanes: how many a group should have, and what its accesses cost."""

from typing import NamedTuple

from hip2py.lang.types import boolean
from hip2py.lower import ir
from hip2py.lower.analysis import Analysis
from hip2py.lower.ir import Loop, Op
from hip2py.lower.rows import walks_own_row
from hip2py.lower.shapes import LANE
from hip2py.lower.slots import accessed_type

# In accesses to consecutive elements.
_GATHER_COST = 8
_ASSUMED_TURNS = 8


class MemoryCost(NamedTuple):
    total: float
    is_scattered: bool


def memory_cost(analysis: Analysis) -> MemoryCost:
    costs: list[tuple[float, float]] = []

    def visit(body: ir.Body, times: float) -> None:
        for node in body:
            for inner in ir.bodies(node):
                visit(inner, times * (_ASSUMED_TURNS if isinstance(node, Loop) else 1))
            if isinstance(node, Op) and node.name in ir.ACCESSES:
                shape = analysis.shapes[node.args[0]]
                apart = _GATHER_COST if shape.level == LANE else abs(shape.stride) / accessed_type(node).size
                apart = 2 if node.args[0] in analysis.regular else min(apart, _GATHER_COST)
                costs.append((apart, times * (1 if node.name == "load" else 2)))

    visit(analysis.body, 1)
    total = sum(max(apart, 0.5) * times for apart, times in costs)
    return MemoryCost(total, any(apart == _GATHER_COST for apart, _ in costs))


def best_lanes(analysis: Analysis, lanes: int) -> int:
    """`analysis` is of the kernel with `lanes` lanes, at which a 32-bit value takes two registers."""
    # AVX-512 has twice as many vector registers as its forerunners.
    registers = 32 if lanes >= 32 else 16
    loops = [node for node in ir.walk(analysis.body) if isinstance(node, Loop) and node not in analysis.wide]
    # Threads that wait for each other need groups no wider than a wavefront, and masks.
    independent = not analysis.has_barriers and not analysis.takes_turns
    if loops and independent and all(_gains_nothing(loop, analysis) for loop in loops):
        return 1
    words = max(_most_words(loop.body, analysis) for loop in loops or [Loop(analysis.body)])
    if words > registers * 3 // 4:
        return lanes // 2
    # Four registers' worth hides the latency of a short chain, but more lanes wait in a divergent loop.
    in_step = all(LANE not in analysis.shapes.escapes[loop].values() for loop in loops)
    computes = bool(loops) and not any(_is_scattered(op, analysis) for op in ir.ops(analysis.body))
    has_room = 4 * max(words, _most_words(analysis.body, analysis) // 2) <= registers - 4
    return lanes * 2 if computes and in_step and has_room and independent else lanes


def _gains_nothing(loop: Loop, analysis: Analysis) -> bool:
    """Whether threads compute little, and either write rows of their own, or walk lists of their own
    lengths, where every lane would wait for the longest."""
    shapes, course = analysis.shapes, analysis.courses.get(loop)
    ops = list(ir.ops(loop.body))
    work = sum(
        op.name in ir.ARITHMETIC | ir.FLOAT_FUNCTIONS and op.type is not boolean and shapes[op].level == LANE
        for op in ops
    )
    rows = [op for op in ops if course and op.name == "store" and walks_own_row(op, course, analysis)]
    gathers = sum(_is_scattered(op, analysis) and op.args[0] not in analysis.regular for op in ops)
    is_ragged = LANE in shapes.escapes[loop].values() and gathers > 1
    return work <= 2 * gathers if is_ragged else bool(rows) and work <= 4 * len(rows)


def _is_scattered(op: Op, analysis: Analysis) -> bool:
    return op.name in ir.ACCESSES and analysis.shapes[op.args[0]].level == LANE


def _most_words(body: ir.Body, analysis: Analysis) -> int:
    """The most 32-bit words a lane that are alive at once. What comes from outside is alive throughout."""
    ops = list(ir.ops(body))
    inside = set(ops)

    def words(op: Op) -> int:
        return (op.type.size + 3) // 4 if analysis.shapes[op].level == LANE and op.type is not boolean else 0

    outside = {arg for op in ops for arg in op.args if arg not in inside}
    alive: set[Op] = set()
    most = count = 0
    for op in reversed(ops):
        if op in alive:
            alive.remove(op)
            count -= words(op)
        for arg in op.args:
            if arg in inside and arg not in alive:
                alive.add(arg)
                count += words(arg)
        most = max(most, count)
    return most + sum(map(words, outside))
