"""Compiles and loads the support code in `hip2py.engine.native`."""

import marshal
from collections.abc import Mapping
from importlib import import_module

from hip2py import cache
from hip2py.engine import linker
from hip2py.lower.target import host_target


def load_native(exports: Mapping[str, tuple[str, ...]], statics: Mapping[str, int]) -> dict[str, int]:
    """`exports` names the functions wanted from each module; `statics` places the variables that they use."""

    def make() -> bytes:
        from hip2py.lang.variables import Variable
        from hip2py.lower.pipeline import lower_native

        functions = [
            getattr(import_module(module), name) for module, names in exports.items() for name in names
        ]
        lowered = lower_native(functions)
        used = [static.name for static in lowered.unit.statics if isinstance(static, Variable)]
        return marshal.dumps((linker.compile_text(lowered.text, lowered.entries), lowered.entries, used))

    key = cache.key(repr(exports), repr(host_target()))
    code, symbols, used = marshal.loads(cache.fetch("support", key, make))
    addresses = linker.load(
        code, symbols, {f"static.{index}": statics[name] for index, name in enumerate(used)}
    )
    wanted = (name for names in exports.values() for name in names)
    return {name: addresses[symbol] for name, symbol in zip(wanted, symbols, strict=True)}
