"""What C++'s classes need of the language: overloaded operators and constructors, and loops over containers."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from hip2py.lang.functions import Function, primitive
from hip2py.lang.types import (
    ArrayType,
    CType,
    FunctionType,
    PointerType,
    function_type,
    pointer_to,
    unqualified,
)

__all__ = ["addresses", "char", "construct", "overloads", "zeroed"]

Key = TypeVar("Key")


def overloads(special: str, *classes: Any) -> Callable[[Function], Function]:
    """Make a function one of several that stand for a special method, such as `__mul__` or `__init__`.

    A method overloads it for its class; any other function, for the `classes` of its operands.
    """

    def register(function: Function) -> Function:
        function.overloads = special
        for cls in classes:
            cls.__ctype__.overloads.append(function)
        return function

    return register


class Candidate(NamedTuple):
    operands: list[CType]  # A method's first is its class.
    is_host: bool
    defaults: int = 0  # how many of the last operands may be left out

    def takes(self, count: int) -> bool:
        return len(self.operands) - self.defaults <= count <= len(self.operands)


def _as_passed(ctype: CType) -> CType:
    ctype = unqualified(ctype)
    if isinstance(ctype, FunctionType):
        return function_type(
            [_as_passed(parameter) for parameter in ctype.parameters], _as_passed(ctype.result)
        )
    if isinstance(ctype, ArrayType | PointerType):
        return pointer_to(ctype.element if isinstance(ctype, ArrayType) else ctype.target)
    return getattr(ctype, "base", ctype) if hasattr(ctype, "bits") else ctype


def _mismatch(operand: CType, parameter: CType) -> int | None:
    """0 for the very type, 1 for a class derived from it, and None for any other."""
    if isinstance(parameter, PointerType) and parameter.reference:
        parameter = unqualified(parameter.target)
    if _as_passed(operand) is _as_passed(parameter):
        return 0
    return 1 if getattr(operand, "derives_from", lambda other: False)(parameter) else None


def best_overloads(candidates: Mapping[Key, Candidate], operands: list[CType], on_host: bool) -> list[Key]:
    """The only candidate that takes so many operands; or else those that take these types most exactly."""
    usable = {key: c for key, c in candidates.items() if c.takes(len(operands)) and on_host >= c.is_host}
    if on_host:  # Of a function's two sides, the host calls its own.
        twins = [candidate.operands for candidate in usable.values() if candidate.is_host]
        usable = {key: c for key, c in usable.items() if c.is_host or c.operands not in twins}
    if len(usable) == 1:
        return list(usable)
    costs = {key: [*map(_mismatch, operands, candidate.operands)] for key, candidate in usable.items()}
    totals = {key: sum(filter(None, cost)) for key, cost in costs.items() if None not in cost}
    return [key for key, total in totals.items() if total == min(totals.values())]


@primitive
def char(letter: object) -> object: ...


@primitive
def construct(constructor: object, *arguments: object) -> object: ...


@primitive
def zeroed(target: object, **fields: object) -> object: ...


@primitive
def addresses(container: object) -> object: ...
