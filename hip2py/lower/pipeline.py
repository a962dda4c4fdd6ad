"""The passes from a kernel's Python to the text of its numba functions, in order."""

from collections.abc import Iterable
from typing import NamedTuple

from hip2py.lang.functions import Function
from hip2py.lang.variables import Variable
from hip2py.lower import ir
from hip2py.lower.abi import Layout, Options
from hip2py.lower.analysis import Analysis
from hip2py.lower.arrangement import arrange
from hip2py.lower.emit.functions import write_function, write_kernel
from hip2py.lower.emit.unit import Unit
from hip2py.lower.optimize import Optimizer
from hip2py.lower.program import Namespace, Program, reachable_bodies
from hip2py.lower.typer import Resolver, Typer
from hip2py.recursion import deep_recursion

HEADER = "from hip2py.lower.lanes import *\n"


class Lowered(NamedTuple):
    """Functions over `hip2py.lower.lanes`, as the text that follows `HEADER`."""

    text: str
    entries: list[str]
    unit: Unit


@deep_recursion()
def lower_kernel(
    kernel: Function,
    options: Options,
    resolve: Resolver,
    linked: Iterable[Namespace],
    typer: type[Typer] | None = None,
) -> Lowered:
    program = Program((typer or Typer)(resolve), [kernel], linked)
    layout, analyses = arrange(program, options)
    entry = program.roots[0]
    unit = Unit(layout, check=options.check, bounds=options.bounds)
    unit.argument_bytes = kernel.argument_layout.size
    for op in (arg for each in analyses.values() for node in ir.walk(each.body) for arg in ir.operands(node)):
        if isinstance(op.attr, Variable) and op.attr.space == "shared":
            unit.place_shared(op.attr)
    unit.private_start = unit.reserve(0)
    texts = [(write_kernel if p is entry else write_function)(p, each, unit) for p, each in analyses.items()]
    return Lowered("\n\n".join(texts), [unit.name(entry)], unit)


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
