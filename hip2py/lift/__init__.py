"""Lifts clang's IR to readable Python: kernels alone here, and whole programs in `programs`.

The steps, in order:

1. `units` finds the roots of each module of IR, and has LLVM simplify the device's library code.
2. `functions` lifts each function that the roots reach to a graph of statements, typed by `source`.
3. `flow` folds and nests those statements. `FunctionLifter.lift` runs the passes of steps 2 and 3.
4. `printing` merges twins, chooses names and writes the modules.

All of them work on the nodes of `tree`.
"""

from pathlib import Path
from typing import NamedTuple

from hip2py.errors import Location
from hip2py.frontend.ir.module import Module
from hip2py.frontend.options import CompileOptions
from hip2py.garbage import collection_paused
from hip2py.lift.printing.module_printer import ModulePrinter
from hip2py.lift.source.sources import Sources
from hip2py.lift.units.device import DeviceUnit
from hip2py.lift.units.program import Program
from hip2py.recursion import deep_recursion
from hip2py.symbols import demangle


class Translation(NamedTuple):
    text: str
    defined: set[str]  # the device symbols that other translations may use
    undefined: dict[str, tuple[str, Location]]  # symbol -> its readable name, and where it is used


@collection_paused()
@deep_recursion()
def lift_kernels(
    ir_text: str, source: Path, options: CompileOptions, folder: str | None = None
) -> Translation:
    """The device code of one source, as a module that needs nothing but hip2py.lang, and will be in `folder`."""
    sources = Sources([source], options)
    unit = DeviceUnit(Program(), Module(ir_text), sources)
    symbols = {symbol.removesuffix(".managed"): unit.export(symbol) for symbol in unit.roots}
    unit.program.finish_all()
    title = f"The kernels of {source.name}, translated by hip2py."
    text = ModulePrinter(sources, list(symbols.values())).module(title, unit.path, symbols, folder)
    undefined = {symbol: (demangle(symbol), location) for symbol, location in unit.undefined().items()}
    return Translation(text, set(symbols), undefined)
