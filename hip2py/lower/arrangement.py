"""Chooses a kernel's layout, by analysing it under each one that may be best."""

from math import prod
from typing import NamedTuple

from hip2py.lang.types import round_up
from hip2py.lower import ir
from hip2py.lower.abi import Layout, Options
from hip2py.lower.analysis import Analysis
from hip2py.lower.builder import Builder
from hip2py.lower.costs import estimate
from hip2py.lower.exchanges import Exchange, exchange_in
from hip2py.lower.layout import Positions, choose_layout
from hip2py.lower.optimize import Optimizer
from hip2py.lower.program import Program, reachable_bodies
from hip2py.lower.spanning import spanning_axes
from hip2py.lower.widths import best_lanes

_LOCKSTEP = ir.WAVE_VALUES | {"lane_id", "syncwarp", "threadfence"}
# A frame holds every lane's variables, so narrow groups leave room for deep recursion.
_RECURSIVE_LANES = 8
_SHORTEST_ROW = 8
# Blocks follow each other along x, so lanes along y use the caches less well.
_COST_OF_TURNING = 1.25


class Arrangement(NamedTuple):
    layout: Layout
    analyses: dict[ir.Procedure, Analysis]


def arrange(program: Program, options: Options) -> Arrangement:
    chooser = _Chooser(program, options)
    lanes, entry = options.lanes, program.roots[0]
    axis, best = 0, _analyse(program, chooser.layout(lanes, 0))
    if (in_step := chooser.in_step(best)) is not None:
        return best if in_step == best.layout else _analyse(program, in_step)
    cost = estimate(best.analyses[entry], best.layout.width)
    if options.block[1] > 1 and cost.is_scattered and chooser.can_span(1):
        turned = _analyse(program, chooser.layout(lanes, 1))
        turned_cost = estimate(turned.analyses[entry], lanes)
        if turned_cost.as_lane * _COST_OF_TURNING < cost.as_lane:
            axis, best, cost = 1, turned, turned_cost
    if cost.alone < cost.as_lane and chooser.can_go_alone(best.analyses[entry]):
        better = chooser.layout(1, 0)
    elif best.layout.width == lanes:
        better = chooser.fullest(best_lanes(best.analyses[entry], lanes), axis)
    else:
        return best
    return best if better == best.layout else _analyse(program, better)


class _Chooser:
    def __init__(self, program: Program, options: Options) -> None:
        self._program, self._options = program, options
        self._lockstep = any(
            op.name in _LOCKSTEP or (op.name in ir.ACCESSES and op.attr.volatile) for op in program.ops()
        )
        self._axes: list[int] | None = None

    def can_span(self, axis: int) -> bool:
        options = self._options
        if self._lockstep or options.check or options.huge or 0 in options.block or max(options.block) == 1:
            return False
        if self._axes is None:
            self._axes = spanning_axes(self._program, self._within_blocks(options.lanes))
        return axis in self._axes

    def in_step(self, usual: Arrangement) -> Layout | None:
        """The layout, if threads may rely on their wavefront moving in step."""
        block, warp_size, huge = self._options.block, self._options.warp_size, self._options.huge
        if self._lockstep or self._program.recursive:
            return usual.layout
        is_one_wave = 0 < prod(block) <= warp_size
        has_barriers = any(analysis.has_barriers for analysis in usual.analyses.values())
        exchange = max(exchange_in(analysis, is_one_wave) for analysis in usual.analyses.values())
        # Between barriers, an update in place is meant to be safe for the whole block.
        if exchange < (Exchange.HANDOVER if has_barriers and not is_one_wave else Exchange.OVERWRITE):
            return None
        # Groups that straddle rows need gathers, so in a larger block only each row is kept in step.
        by_rows = not is_one_wave and block[0] >= _SHORTEST_ROW and block[0].bit_count() == 1
        return choose_layout(block, warp_size, warp_size, not by_rows, huge)

    def can_go_alone(self, analysis: Analysis) -> bool:
        """Threads that share memory may rely on moving in step, and those that poll need turns."""
        shares = any(map(ir.is_shared, analysis.memory.objects.values()))
        return not (shares or analysis.takes_turns or analysis.polling or self._program.outlined)

    def layout(self, lanes: int, axis: int) -> Layout:
        side = self._options.block[axis]
        if lanes > 1 and (axis or side % lanes) and self.can_span(axis):
            block, warp_size = self._options.block, self._options.warp_size
            return Layout(block, lanes, round_up(side, lanes), warp_size, spans=axis)
        return self._within_blocks(lanes)

    def fullest(self, lanes: int, axis: int) -> Layout:
        """With fewer lanes, down to the usual number, if more would be idle or would leave workers idle."""
        threads = prod(self._options.block)
        while lanes > self._options.lanes:
            layout = self.layout(lanes, axis)
            if (layout.groups * layout.width <= threads * 1.25) if layout.spans is None else lanes <= threads:
                break
            lanes //= 2
        return self.layout(lanes, axis)

    def _within_blocks(self, lanes: int) -> Layout:
        program, options, lockstep = self._program, self._options, self._lockstep
        if program.recursive & program.with_barriers:
            # A barrier cannot cut a recursive function into regions, but one group needs no cuts.
            lanes, lockstep = 1024, True
        elif lockstep:
            lanes = options.warp_size
        elif program.recursive:
            lanes = min(lanes, _RECURSIVE_LANES)
        layout = choose_layout(options.block, options.warp_size, lanes, lockstep, options.huge)
        # Races are between wavefronts, so under --check a group must lie within one.
        is_aligned = 8 <= layout.width <= options.warp_size and layout.row == layout.block[0]
        if options.check and not lockstep and not is_aligned:
            return choose_layout(options.block, options.warp_size, options.warp_size, True, options.huge)
        return layout


def _analyse(program: Program, layout: Layout) -> Arrangement:
    bodies = reachable_bodies(program, Optimizer(program, layout).run)
    entry = program.roots[0]
    bodies[entry] = _without_idle_lanes(bodies[entry], layout)
    return Arrangement(layout, {p: Analysis(body, layout, p is entry) for p, body in bodies.items()})


def _without_idle_lanes(body: ir.Body, layout: Layout) -> ir.Body:
    build = Builder([])
    for condition in reversed(Positions(*layout).thread_conditions(build)):
        body = body if condition is ir.TRUE else [ir.If(condition, body)]
    return [*build.body, *body]
