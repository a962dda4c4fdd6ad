"""Writes names, types and numbers as Python, and notes which names the text needs."""

import math
from collections.abc import Callable
from typing import NamedTuple

from hip2py.lang.types import (
    ArrayType,
    CType,
    FloatType,
    FunctionType,
    PointerType,
    VolatileType,
)
from hip2py.lift.tree.definitions import Definition, Enumeration, Function
from hip2py.lift.tree.syntax import Literal, Variable

# Python's levels of precedence
CHOICE, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, UNARY, ATOM = range(13)
LEVELS = {
    **{"|": BIT_OR, "^": BIT_XOR, "&": BIT_AND, "<<": SHIFT, ">>": SHIFT, "+": SUM, "-": SUM},
    **dict.fromkeys(("*", "/", "//", "%"), PRODUCT),
}


class Code(NamedTuple):
    text: str
    level: int = ATOM

    def at(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


def quoted(data: bytes | str) -> str:
    """A literal in which no character can end the string or the line."""
    try:
        written = repr(data.decode() if isinstance(data, bytes) else data)
    except UnicodeDecodeError:
        written = repr(data)
    prefix, quote, inside = written[: written[0] == "b"], written[-1], written[1 + (written[0] == "b") : -1]
    return written if quote == '"' or '"' in inside else f'{prefix}"{inside}"'


def member_name(value: Literal) -> str | None:
    return value.type.members_by_value.get(value.value) if isinstance(value.type, Enumeration) else None


class NamePrinter:
    def __init__(self, names: dict[Variable | Definition, str]) -> None:
        self.names = names  # of the function's own variables
        self.definitions: dict[Definition, None] = {}  # those that the text mentions, in order
        self.named: set[Definition] = set()  # those among them whose names it has
        self.builtins: set[str] = set()
        self.is_initializer = False
        self.typed_names: set[str] = set()  # the variables that the text so far has given a type

    def builtin(self, name: str) -> str:
        self.builtins.add(name.partition(".")[0])
        return name

    def implied(self, definition: Definition) -> None:
        """Note a definition that the text needs but does not name, such as an operator."""
        self.definitions[definition.canonical] = None

    def defined(self, definition: Definition) -> str:
        definition = definition.canonical
        self.implied(definition)
        self.named.add(definition)
        if isinstance(definition, Function) and definition.owner:
            return f"{self.defined(definition.owner)}.{definition.name}"
        return self.names.get(definition, definition.name)

    def type(self, ctype: CType) -> str:
        match ctype:
            case Definition():
                return self.defined(ctype)
            case PointerType():
                return f"{self.builtin('Ref' if ctype.reference else 'Ptr')}[{self.type(ctype.target)}]"
            case VolatileType():
                return f"{self.builtin('Volatile')}[{self.type(ctype.target)}]"
            case ArrayType():
                return f"{self.builtin('Array')}[{self.shape(ctype)}]"
            case FunctionType():
                parameters = ", ".join(map(self.type, ctype.parameters))
                return f"{self.builtin('Func')}[[{parameters}], {self.type(ctype.result)}]"
        return self.builtin(ctype.name)

    def shape(self, ctype: CType, spell: Callable[[int], str] = str) -> str:
        lengths = []
        while isinstance(ctype, ArrayType):
            lengths.append(spell(ctype.length))
            ctype = ctype.element
        return ", ".join([self.type(ctype), *lengths])

    def number(self, value: int | float, ctype: CType | None = None, in_hex: bool = False) -> Code:
        if isinstance(value, int):
            is_round = value >= 1 << 16 and (value % (1 << 12) in (0, 4095)) and value % 1000
            text = f"{value:#x}" if is_round or (in_hex and value >= 255) else str(value)
        elif not math.isfinite(value):
            text = "-" * (value < 0) + self.builtin("nan" if value != value else "inf")
        else:
            shorter = (float(f"{value:.{digits}g}") for digits in range(1, 10))
            fits = (
                short for short in shorter if isinstance(ctype, FloatType) and ctype.convert(short) == value
            )
            text = repr(next(fits, value))
        return Code(text, UNARY if text.startswith("-") else ATOM)

    def pattern(self, value: Literal) -> str:
        """A plain name or a call in a pattern would not be compared."""
        member = member_name(value)
        return (
            self.enumerator(value.type, member, is_pattern=True) if member else self.number(int(value.value))
        ).text

    def enumerator(self, enumeration: CType, member: str, is_pattern: bool = False) -> Code:
        if (
            isinstance(enumeration, Enumeration)
            and enumeration.is_library
            and not (enumeration.is_scoped or is_pattern)
        ):
            return Code(self.defined(enumeration.constant(member)))
        return Code(f"{self.type(enumeration)}.{member}")
