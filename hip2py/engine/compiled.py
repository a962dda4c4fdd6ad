"""A kernel compiled for one shape of block, in a form that can be cached."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from hip2py.engine import linker
from hip2py.errors import Hip2pyError, Location
from hip2py.lang.functions import Function
from hip2py.lang.variables import Variable
from hip2py.lower.abi import Layout, Options, Site
from hip2py.progress import while_slow

if TYPE_CHECKING:
    from hip2py.lower.program import Namespace
    from hip2py.lower.typer import Typer


class Compiled(NamedTuple):
    code: bytes
    entry: str
    layout: Layout
    sites: list[Site]
    statics: list[bytes | Variable]
    # The name, place of declaration, offset and size of each shared array.
    shared: list[tuple[str, Location | None, int, int]]
    private_start: int
    scratch_bytes: int
    polls: bool
    uses_heap: bool
    prints: bool
    checks: bool = False


def compile_kernel(
    kernel: Function,
    options: Options,
    resolve: Callable[[str], object],
    namespaces: Sequence[Namespace],
    typer: type[Typer] | None = None,
) -> Compiled:
    from hip2py.lower.pipeline import lower_kernel

    text, entries, unit = lower_kernel(kernel, options, resolve, namespaces, typer)
    for symbol, location in unit.externs.items():
        if not (symbol.startswith("hip2py_") or linker.is_in_process(symbol)):
            raise Hip2pyError(
                f"the device function {symbol} is not defined; add the source that defines it", location
            )
    with while_slow(f"compiling the kernel {kernel.name}"):
        code = linker.compile_text(text, entries)
    return Compiled(
        code,
        entries[0],
        unit.layout,
        list(unit.sites),
        list(unit.statics),
        [
            (variable.name, variable.location, offset, variable.type.size)
            for variable, offset in unit.shared.items()
        ],
        unit.private_start,
        unit.scratch_bytes,
        unit.polls,
        unit.uses_heap,
        "printf" in unit.externs,
        options.check,
    )


def pickled(compiled: Compiled, namespaces: Sequence[Namespace]) -> bytes:
    """A variable is stored as its name and its home: a number among `namespaces`, or a module's name."""
    homes = {id(namespace): index for index, namespace in enumerate(namespaces)}
    statics: list[Any] = [
        s if isinstance(s, bytes) else (homes.get(id(s.namespace), s.namespace["__name__"]), s.name)
        for s in compiled.statics
    ]
    return pickle.dumps(compiled._replace(statics=statics))


def unpickled(data: bytes, namespaces: Sequence[Namespace]) -> Compiled:
    def variable(home: int | str, name: str) -> Any:
        return (namespaces[home] if isinstance(home, int) else vars(import_module(home)))[name]

    stored = pickle.loads(data)
    compiled: Compiled = stored._replace(
        statics=[s if isinstance(s, bytes) else variable(*s) for s in stored.statics]
    )
    return compiled
