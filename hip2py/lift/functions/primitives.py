"""Matches the functions that a header declares, and does not define, with those of hip2py.lang."""

import re
from typing import NamedTuple

from hip2py import lang
from hip2py.frontend.ir import model as ir
from hip2py.lang.functions import Function
from hip2py.lang.primitives import Coordinates, Register
from hip2py.lang.types import (
    CType,
    PointerType,
    TypeParameter,
    VolatileType,
    pointer_to,
    unqualified,
    void,
    volatile,
)
from hip2py.lift.functions.arithmetic import scalar_type
from hip2py.lift.source.numbers import cxx_type
from hip2py.lift.tree import names
from hip2py.lift.tree.syntax import ANYTHING, PINNED

_PYTHON_BUILTINS = {"min": 2, "max": 2, "abs": 1}
_FORMS = ("addr", "bitcast", "local", "uninitialized")
_PURE = frozenset(
    "sqrt floor ceil trunc rint fabs copysign fmin fmax fma cdiv cmod popc clz ctz brev bswap".split()
)


class Primitive(NamedTuple):
    name: str
    parameters: list[CType] | None  # None for a register, which is read and not called
    result: CType
    behaviour: int = 0
    is_generic: bool = False


def for_declaration(function: ir.Function) -> Primitive | None:
    scopes, parameters = names.declaration_parts(function.name)
    given = [cxx_type(text) for text in parameters]
    return find(scopes[-1].lstrip("_"), [parameter.type for parameter in function.parameters], given)


def find(name: str, types: list[ir.Type], declared: list[CType | None]) -> Primitive | None:
    """`declared` are the C++ types of the first parameters, where known; they decide a generic's type."""
    holder, _, axis = name.partition(".")
    found = getattr(lang, holder) if holder in lang.__all__ and holder not in _FORMS else None
    if isinstance(found, Coordinates):
        found = getattr(found, axis, None)
    if isinstance(found, Register):
        return Primitive(name, None, found.type)

    def actual(position: int) -> CType:
        return (declared[position] if position < len(declared) else None) or scalar_type(types[position])

    if _PYTHON_BUILTINS.get(name) == len(types) and found is None:
        return Primitive(name, [actual(0)] * len(types), actual(0), is_generic=True)
    if not isinstance(found, Function) or any(map(ir.is_aggregate, types)):
        return None
    formal = list(found.signature.parameters.values())
    if not len(formal) - len(found.python.__defaults__ or ()) <= len(types) <= len(formal):
        return None
    bound: dict[CType, CType] = {}
    for position in sorted(range(len(types)), key=lambda position: actual(position) is pointer_to(void)):
        _bind(formal[position], actual(position), bound)
    parameters = [_instance(ctype, bound) for ctype in formal[: len(types)]]
    result = _instance(found.signature.result, bound)
    touches_memory = result is void or any(isinstance(ctype, PointerType) for ctype in (result, *parameters))
    behaviour = ANYTHING if touches_memory or re.search("sync|clock|time|barrier", name) else PINNED
    return Primitive(name, parameters, result, 0 if name in _PURE else behaviour, bool(bound))


def _bind(formal: CType, actual: CType, bound: dict[CType, CType]) -> None:
    if isinstance(formal, PointerType) and isinstance(actual, PointerType):
        _bind(unqualified(formal.target), actual.target, bound)
    elif isinstance(formal, TypeParameter):
        bound.setdefault(formal, actual)


def _instance(formal: CType, bound: dict[CType, CType]) -> CType:
    if isinstance(formal, PointerType):
        return pointer_to(_instance(formal.target, bound), formal.reference)
    if isinstance(formal, VolatileType):
        return volatile(_instance(formal.target, bound))
    return bound.get(formal, formal)
