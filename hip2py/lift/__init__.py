"""Lifts clang's IR to readable Python."""

from pathlib import Path
from typing import NamedTuple

from hip2py.errors import Location
from hip2py.frontend.ir.module import Module
from hip2py.frontend.options import CompileOptions
from hip2py.garbage import collection_paused
from hip2py.lift.device_unit import DeviceUnit
from hip2py.lift.module_printer import ModulePrinter
from hip2py.lift.program import Program
from hip2py.lift.source_text import Sources
from hip2py.symbols import demangle


class Translation(NamedTuple):
    text: str
    defined: set[str]  # the device symbols that other translations may use
    undefined: dict[str, tuple[str, Location]]  # symbol -> its readable name, and where it is used


@collection_paused()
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
    undefined = {
        symbol: (demangle(symbol), location or Location(str(source), 1))
        for symbol, location in unit.undefined().items()
    }
    return Translation(text, set(symbols), undefined)
