"""Binds the TypeVars of a generic function to the types of a call's arguments."""

from collections.abc import Iterable, Mapping

from hip2py.errors import Hip2pyError
from hip2py.lang.types import (
    ArrayType,
    CType,
    PointerType,
    TypeParameter,
    VolatileType,
    array_of,
    pointer_to,
    unqualified,
    volatile,
)
from hip2py.lower.typer.values import Typed, decayed, shared_type, type_of

Bindings = Mapping[CType, CType]


def substitute(ctype: CType, bindings: Bindings) -> CType:
    match ctype:
        case TypeParameter() if ctype not in bindings:
            raise Hip2pyError(f"no argument gives {ctype} its type")
        case TypeParameter():
            return bindings[ctype]
        case PointerType():
            return pointer_to(substitute(ctype.target, bindings), ctype.reference)
        case VolatileType():
            return volatile(substitute(ctype.target, bindings))
        case ArrayType():
            return array_of(substitute(ctype.element, bindings), ctype.length)
    return ctype


def bind(pairs: Iterable[tuple[CType, Typed]]) -> Bindings:
    """A pointer's target decides first, since nothing can convert it."""
    bindings: dict[CType, CType] = {}
    by_value: dict[CType, list[Typed]] = {}
    for parameter, argument in pairs:
        if isinstance(parameter, TypeParameter):
            by_value.setdefault(parameter, []).append(argument)
        elif isinstance(parameter, PointerType) and isinstance(unqualified(parameter.target), TypeParameter):
            given = decayed(type_of(argument))
            if not isinstance(given, PointerType) and not parameter.reference:
                raise Hip2pyError(f"expected a pointer, not {given}; addr(x) gives the address of x")
            target = given.target if isinstance(given, PointerType) else given
            bindings.setdefault(unqualified(parameter.target), unqualified(target))
    for parameter, arguments in by_value.items():
        if parameter not in bindings:
            bindings[parameter] = decayed(shared_type(arguments))
    return bindings
