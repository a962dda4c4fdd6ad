"""Chooses how many lanes a group has, from how many vectors a kernel keeps at once."""

from hip2py.lang.types import boolean
from hip2py.lower import ir
from hip2py.lower.analysis import Analysis
from hip2py.lower.ir import Loop, Op
from hip2py.lower.shapes import LANE


def best_lanes(analysis: Analysis, lanes: int) -> int:
    """`analysis` is of the kernel with `lanes` lanes, at which a 32-bit value takes two registers."""
    # AVX-512 has twice as many vector registers as its forerunners.
    registers = 32 if lanes >= 32 else 16
    loops = [node for node in ir.walk(analysis.body) if isinstance(node, Loop) and node not in analysis.wide]
    # Threads that wait for each other need groups no wider than a wavefront.
    independent = not analysis.has_barriers and not analysis.takes_turns
    words = max(_most_words(loop.body, analysis) for loop in loops or [Loop(analysis.body)])
    if words > registers * 3 // 4:
        return lanes // 2
    # Four or eight registers' worth hides the latency of a short chain, but more lanes wait in a divergent loop.
    in_step = all(LANE not in analysis.shapes.escapes[loop].values() for loop in loops)
    if not (loops and in_step and independent):
        return lanes
    words = max(words, _most_words(analysis.body, analysis) // 2)
    # Before AVX-512, a mask that does not fit one register, at a byte a lane, is kept lane by lane.
    has_masks = any(
        analysis.shapes.divergence.get(node) == LANE for loop in loops for node in ir.walk(loop.body)
    )
    if 8 * words <= registers and (lanes >= 32 or not has_masks):
        return lanes * 4
    return lanes * 2 if 4 * words <= registers - 4 else lanes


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
