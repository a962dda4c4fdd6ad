"""Loads object code into this process."""

import ctypes
import threading
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import count

import llvmlite.binding as llvm

from hip2py import cache as store
from hip2py.lower.target import host_target

_numbers = count()
_lock = threading.Lock()
# Code is unloaded when its tracker is collected.
_loaded: list[object] = []


@cache
def _jit() -> llvm.LLJIT:
    host_target()
    # LLVM calls these for maths and conversions that the CPU lacks.
    for library in ("libm.so.6", "libgcc_s.so.1"):
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    return llvm.create_lljit_compiler(use_jit_link=True, suppress_errors=True)


def is_in_process(symbol: str) -> bool:
    _jit()
    return hasattr(ctypes.pythonapi, symbol)


def load(code: bytes, exports: Iterable[str], imports: Mapping[str, int]) -> dict[str, int]:
    """Returns the address of each export. Symbols not among `imports` come from the process."""
    names = list(exports)
    with _lock:
        builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
        for name, address in imports.items():
            builder.import_symbol(name, address)
        for name in names:
            builder.export_symbol(name)
        _loaded.append(tracker := builder.link(_jit(), f"library{next(_numbers)}"))
    return {name: tracker[name] for name in names}


def address_of(memory: object) -> int:
    return ctypes.addressof((ctypes.c_char * 0).from_buffer(memory))  # type: ignore[arg-type]


def compile_text(text: str, entries: list[str]) -> bytes:
    """The object code of lowered functions. numba is imported only if they are new."""

    def make() -> bytes:
        from hip2py.lower.codegen import object_code

        return object_code(text, entries, host_target())

    return store.fetch("code", store.digest(store.code_version("lower"), repr(host_target()), text), make)
