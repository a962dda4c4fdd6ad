"""The names that C++ gives the linker, as people write them."""

import ctypes
from functools import cache


@cache
def demangle(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    library = ctypes.CDLL("libstdc++.so.6")
    function = library["__cxa_demangle"]
    function.restype = ctypes.c_void_p
    text = function(symbol.partition(".")[0].encode(), None, None, None)
    if not text:
        return symbol
    readable = ctypes.string_at(text).decode(errors="replace")
    library.free(ctypes.c_void_p(text))
    return readable
