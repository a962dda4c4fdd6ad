"""Lifts clang's IR to readable Python."""

from pathlib import Path
from typing import NamedTuple

from hip2py.errors import Location
from hip2py.frontend.ir.module import Module
from hip2py.frontend.options import CompileOptions
from hip2py.lift import names
from hip2py.lift.module_printer import ModulePrinter
from hip2py.lift.source_text import Sources
from hip2py.lift.unit import Unit


class Translation(NamedTuple):
    text: str
    defined: set[str]  # the device symbols that other translations may use
    undefined: dict[str, tuple[str, Location]]  # symbol -> its readable name, and where it is used


def lift_kernels(ir_text: str, source: Path, options: CompileOptions) -> Translation:
    """The device code of one source, as a module that needs nothing but hip2py.lang."""
    sources = Sources(source, options)
    unit = Unit(Module(ir_text), source, sources, keep_external_abi="-fgpu-rdc" in options.flags)
    roots = unit.lift()
    symbols = {symbol.removesuffix(".managed"): root for symbol, root in zip(unit.roots, roots, strict=True)}
    title = f"The kernels of {source.name}, translated by hip2py."
    text = ModulePrinter(sources, roots).module(title, sources.own_files[0], symbols)
    undefined = {
        symbol: (names.demangle(symbol), location or Location(str(source), 1))
        for symbol, location in unit.undefined().items()
    }
    return Translation(text, set(symbols), undefined)
