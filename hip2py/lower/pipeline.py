"""The passes from a kernel's Python to the text of its numba functions, in order."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hip2py.lang.functions import Function
from hip2py.lang.variables import Variable
from hip2py.lower import ir
from hip2py.lower.abi import Layout, Options
from hip2py.lower.analysis import Analysis
from hip2py.lower.builder import Builder
from hip2py.lower.emit.functions import write_function, write_kernel
from hip2py.lower.emit.unit import Unit
from hip2py.lower.layout import Positions, choose_layout
from hip2py.lower.optimize import Optimizer
from hip2py.lower.program import Namespace, Program, callees
from hip2py.lower.typer import Resolver, Typer
from hip2py.lower.widths import best_lanes

HEADER = "from hip2py.lower.lanes import *\n"
_LOCKSTEP = ir.WAVE_VALUES | {"lane_id", "syncwarp", "threadfence"}
# A frame holds every lane's variables, so narrow groups leave room for deep recursion.
_RECURSIVE_LANES = 8


class Lowered(NamedTuple):
    """Functions over `hip2py.lower.lanes`, as the text that follows `HEADER`."""

    text: str
    entries: list[str]
    unit: Unit


@contextmanager
def deep_recursion() -> Iterator[None]:
    """The passes recurse once for each level of nesting and of inlined calls."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 20_000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


@deep_recursion()
def lower_kernel(
    kernel: Function,
    options: Options,
    resolve: Resolver,
    linked: Iterable[Namespace],
    typer: type[Typer] | None = None,
) -> Lowered:
    program = Program((typer or Typer)(resolve), [kernel], linked)
    layout = _layout_for(program, options)
    analyses = _analyse(program, layout)
    entry = program.roots[0]
    better = _layout_for(program, options._replace(lanes=best_lanes(analyses[entry], options.lanes)))
    if better != layout and layout.width == options.lanes:
        layout, analyses = better, _analyse(program, better)
    unit = Unit(layout, check=options.check, bounds=options.bounds)
    unit.argument_bytes = kernel.argument_layout.size
    for op in (arg for each in analyses.values() for node in ir.walk(each.body) for arg in ir.operands(node)):
        if isinstance(op.attr, Variable) and op.attr.space == "shared":
            unit.place_shared(op.attr)
    unit.private_start = unit.reserve(0)
    texts = [(write_kernel if p is entry else write_function)(p, each, unit) for p, each in analyses.items()]
    return Lowered("\n\n".join(texts), [unit.name(entry)], unit)


def _analyse(program: Program, layout: Layout) -> dict[ir.Procedure, Analysis]:
    bodies = reachable_bodies(program, Optimizer(program, layout).run)
    entry = program.roots[0]
    bodies[entry] = _without_idle_lanes(bodies[entry], layout)
    return {procedure: Analysis(body, layout, procedure is entry) for procedure, body in bodies.items()}


@deep_recursion()
def lower_native(functions: list[Function]) -> Lowered:
    """Plain functions with C's calling convention. Static number N is the symbol `static.N`."""
    program = Program(Typer(), functions, None)
    unit = Unit(Layout((1, 1, 1), 1, 1, 1), native=True)
    bodies = reachable_bodies(program, Optimizer(program, None).run)
    texts = [
        write_function(procedure, Analysis(body, unit.layout, native=True), unit)
        for procedure, body in bodies.items()
    ]
    return Lowered("\n\n".join(texts), [unit.name(root) for root in program.roots], unit)


def _layout_for(program: Program, options: Options) -> Layout:
    lockstep = any(
        op.name in _LOCKSTEP or (op.name in ir.ACCESSES and op.attr.volatile) for op in program.ops()
    )
    lanes = min(options.lanes, _RECURSIVE_LANES) if program.recursive else options.lanes
    if program.recursive & program.with_barriers:
        # A barrier cannot cut a recursive function into regions, but one group needs no cuts.
        lanes, lockstep = 1024, True
    elif lockstep:
        lanes = options.warp_size
    layout = choose_layout(options.block, options.warp_size, lanes, lockstep, options.huge)
    # Races are between wavefronts, so under --check a group must lie within one.
    is_aligned = 8 <= layout.width <= options.warp_size and layout.row == layout.block[0]
    if options.check and not lockstep and not is_aligned:
        return choose_layout(options.block, options.warp_size, options.warp_size, True, options.huge)
    return layout


def reachable_bodies(
    program: Program, optimize: Callable[[ir.Procedure], ir.Body]
) -> dict[ir.Procedure, ir.Body]:
    bodies: dict[ir.Procedure, ir.Body] = {}
    pending = program.roots[::-1]
    while pending:
        procedure = pending.pop()
        if procedure not in bodies:
            bodies[procedure] = optimize(procedure)
            pending += callees(bodies[procedure])
    return bodies


def _without_idle_lanes(body: ir.Body, layout: Layout) -> ir.Body:
    build = Builder([])
    is_thread = Positions(*layout).is_thread(build)
    return body if is_thread is ir.TRUE else [*build.body, ir.If(is_thread, body)]
