"""Compiles lowered functions to an object file."""

import re
import threading
from collections.abc import Collection
from typing import Any

from hip2py.garbage import collection_paused
from hip2py.lower.lanes.code import Module
from hip2py.lower.lanes.jit import LaneFunction
from hip2py.lower.machine import object_file
from hip2py.lower.pipeline import HEADER
from hip2py.lower.target import Target

_SIGNATURE_END = re.compile(r"\)\s*\n\{")
# LLVM's good register allocator takes time quadratic in a function's branches.
_MOST_DIVERGENT_BRANCHES = 700
# numba's compiler serves one thread at a time.
_lock = threading.Lock()


def assembly(text: str, entries: Collection[str], target: Target) -> str:
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(HEADER + text, "<lowered>", "exec"), namespace)
    module = Module(target)
    functions = {name: value for name, value in namespace.items() if isinstance(value, LaneFunction)}
    parts = []
    for name, function in functions.items():
        definition = _SIGNATURE_END.sub(f") {function.attributes} {{", function.compile(module), count=1)
        parts.append(definition if name in entries else definition.replace("define", "define internal", 1))
    parts += module.definitions.values()
    for symbol, is_called in module.symbols.items():
        if symbol not in functions and symbol not in module.definitions:
            twice = "returns_twice" * ("setjmp" in symbol)
            parts.append(
                f'declare void @"{symbol}"() {twice}'
                if is_called
                else f'@"{symbol}" = external global [0 x i8]'
            )
    return "\n".join(parts)


@collection_paused()
def object_code(text: str, entries: Collection[str], target: Target) -> bytes:
    effort = 2 if text.count("if any_lane(") <= _MOST_DIVERGENT_BRANCHES else 0
    with _lock:
        source = assembly(text, entries, target)
    return object_file(source, target, effort)
