"""Compiles a host program, or finds it in the cache, and runs it as this process's own."""

from __future__ import annotations

import ctypes
import linecache
import marshal
import os
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, NoReturn

from hip2py import cache, process
from hip2py.engine import linker
from hip2py.engine.settings import settings
from hip2py.errors import Hip2pyError, Location
from hip2py.lang.functions import Function
from hip2py.lower.target import host_target
from hip2py.process import RunOptions
from hip2py.runtime import callsite, capi, ending, modules
from hip2py.runtime.interface import at, ffi, libc
from hip2py.symbols import demangle
from hip2py.target import architecture_for

_STANDARD_LIBRARIES = ("libstdc++.so.6", "libm.so.6", "libgcc_s.so.1")

# What `hip2py run` was asked for, while it runs a translation: its options, and more libraries.
requested: ContextVar[tuple[RunOptions, Sequence[str]]] = ContextVar("requested", default=(RunOptions(), ()))
_kept: list[object] = []  # C holds pointers into these


class Compiled(NamedTuple):
    code: bytes
    imports: list[str]
    device_modules: list[str]
    sites: list[tuple[str, int, int] | None]


def run_main(
    main: Function,
    *,
    initializers: Sequence[Function] = (),
    finalizers: Sequence[Function] = (),
    libraries: Sequence[str] = (),
    symbols: Callable[[], Mapping[str, int]] = dict,
    warp_size: int = 64,
    architecture: str | None = None,
) -> NoReturn:
    """Run `main` with this process's arguments, and exit with its status.

    `initializers` run before it, and `finalizers` at exit. `libraries` are the shared libraries that it calls.
    `symbols` gives addresses that come before any library's.
    """
    options, more_libraries = requested.get()

    def start() -> int:
        for library in (*_STANDARD_LIBRARIES, *libraries, *more_libraries):
            _load_library(library)
        namespaces = _program_modules()
        return _call(_compiled(main, initializers, finalizers, namespaces), namespaces, symbols())

    try:
        process.run(start, options, architecture or architecture_for(warp_size))
    except Hip2pyError as error:
        ending.fail(error)


def _load_library(name: str) -> None:
    try:
        ctypes.CDLL(name, os.RTLD_GLOBAL)
    except OSError as error:
        raise Hip2pyError(f"cannot load a library of the program: {error}") from None


def _program_modules() -> dict[str, dict[str, Any]]:
    """The loaded modules that are written in the kernel language."""
    namespaces = (
        getattr(module, "__dict__", {})
        for name, module in sorted(sys.modules.items())
        if name.partition(".")[0] != "hip2py"
    )
    return {
        namespace["__name__"]: namespace
        for namespace in namespaces
        if any(map(_is_from_language, list(namespace.values())))
    }


def _is_from_language(value: object) -> bool:
    return str(type(value).__module__).startswith("hip2py.lang") or (
        isinstance(value, type) and "__ctype__" in vars(value)
    )


def _compiled(
    main: Function,
    initializers: Sequence[Function],
    finalizers: Sequence[Function],
    namespaces: dict[str, dict[str, Any]],
) -> Compiled:
    if os.uname().machine != "x86_64":
        raise Hip2pyError("host code in Python needs an x86-64 CPU; `hip2py run` can run the C++ source")
    functions = [f"{f.location} {f.name}" for f in (main, *initializers, *finalizers)]
    files = [(name, namespace.get("__file__", "")) for name, namespace in namespaces.items()]
    texts = ["".join([name, file, *linecache.getlines(file)]) for name, file in files]
    key = cache.key(repr((host_target(), settings.check)), str(len(initializers)), *functions, *texts)
    if data := cache.read("hosts", key):
        return Compiled(*marshal.loads(data))

    from hip2py.hostcode.program import Program
    from hip2py.lower.machine import object_file

    program = Program(settings.check)
    code = object_file(program.text(main, initializers, finalizers), host_target())
    compiled = Compiled(
        code,
        program.imports,
        [namespace["__name__"] for namespace in program.statics.namespaces],
        [(site.file, site.line, site.column) if site else None for site in program.sites],
    )
    cache.write("hosts", key, marshal.dumps(tuple(compiled)))
    return compiled


class _Sites(callsite.CallSites):
    def __init__(self, address: int, sites: list[tuple[str, int, int] | None]) -> None:
        self._number = at("int", address)
        self._sites = sites

    def current(self) -> Hashable:
        return int(self._number[0])

    def locate(self, site: Hashable) -> Location | None:
        assert isinstance(site, int)
        place = self._sites[site]
        return Location(*place) if place else None

    def locate_crash(self, frames: Sequence[int]) -> Location | None:
        return self.locate(self.current()) if settings.check else None


def _address_of(symbol: str) -> int:
    address = capi.address(symbol) or int(libc.dlsym(0, symbol.encode()))
    if not address:
        raise Hip2pyError(
            f"the program uses {demangle(symbol)}, which no library defines; name its library with -l"
        )
    return address


def _call(compiled: Compiled, namespaces: dict[str, dict[str, Any]], symbols: Mapping[str, int]) -> int:
    imports = {symbol: symbols.get(symbol) or _address_of(symbol) for symbol in compiled.imports}
    library = linker.load(compiled.code, ("hip2py_main", "hip2py_site"), imports)
    callsite.sites = _Sites(library["hip2py_site"], compiled.sites)
    # A kernel may call through a pointer to a function of any of the modules.
    registered = {name: modules.register_namespace(namespace) for name, namespace in namespaces.items()}
    handles = [registered[name] for name in compiled.device_modules]
    words = [ffi.new("char[]", os.fsencode(argument)) for argument in sys.argv]
    argv = ffi.new("char*[]", [*words, ffi.NULL])
    _kept.extend([words, argv])
    main = ffi.cast("int(*)(int, char**, char**, uintptr_t*)", library["hip2py_main"])
    return int(main(len(words), argv, libc.environ, handles))
