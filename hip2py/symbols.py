"""The names that C++ gives the linker, as people write them."""

import ctypes
from functools import cache


@cache
def demangle(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    mangled = symbol.partition(".")[0]
    # libstdc++ before 13 misreads the 16-bit floats. Decimal floats, which clang lacks, stand in for them.
    if "DF16" in mangled and (text := _by_library(mangled.replace("DF16_", "Df").replace("DF16b", "Dd"))):
        return text.replace("decimal32", "_Float16").replace("decimal64", "__bf16")
    return _by_library(mangled) or symbol


def _by_library(mangled: str) -> str | None:
    library = ctypes.CDLL("libstdc++.so.6")
    function = library["__cxa_demangle"]
    function.restype = ctypes.c_void_p
    text = function(mangled.encode(), None, None, None)
    if not text:
        return None
    readable = ctypes.string_at(text).decode(errors="replace")
    library.free(ctypes.c_void_p(text))
    return readable
