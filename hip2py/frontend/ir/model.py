"""LLVM's types, values and instructions."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from hip2py.lang.types import round_up

FLOAT_SIZES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "x86_fp80": 16, "fp128": 16}


class Type:
    @property
    def size(self) -> int:
        """The distance between two elements of an array, in bytes."""
        return 0

    @property
    def align(self) -> int:
        return max(self.size, 1)


@dataclass(frozen=True)
class Sizeless(Type):
    name: str  # void, label, metadata or token


@dataclass(frozen=True)
class Int(Type):
    bits: int

    @property
    def size(self) -> int:
        return _power_of_two((self.bits + 7) // 8)


@dataclass(frozen=True)
class Float(Type):
    name: str

    @property
    def size(self) -> int:
        return FLOAT_SIZES[self.name]


@dataclass(frozen=True)
class Pointer(Type):
    """Address spaces are dropped, since a CPU has only one."""

    @property
    def size(self) -> int:
        return 8


@dataclass(frozen=True)
class Array(Type):
    length: int
    element: Type

    @property
    def size(self) -> int:
        return self.length * self.element.size

    @property
    def align(self) -> int:
        return self.element.align


@dataclass(frozen=True)
class Vector(Type):
    length: int
    element: Type

    @property
    def size(self) -> int:
        bits = self.element.bits if isinstance(self.element, Int) else self.element.size * 8
        return _power_of_two((self.length * bits + 7) // 8)


@dataclass(frozen=True)
class Struct(Type):
    fields: tuple[Type, ...] = field(hash=False)
    packed: bool = False
    name: str = ""

    def __post_init__(self) -> None:
        """Lay it out now, after its fields, so that no later question recurses through a deep nest."""
        _ = self.size

    @cached_property
    def offsets(self) -> list[int]:
        offsets, end = [], 0
        for member in self.fields:
            offsets.append(end if self.packed else round_up(end, member.align))
            end = offsets[-1] + member.size
        return offsets

    @cached_property
    def size(self) -> int:
        return round_up(self.offsets[-1] + self.fields[-1].size, self.align) if self.fields else 0

    @cached_property
    def align(self) -> int:
        return 1 if self.packed else max((member.align for member in self.fields), default=1)


@dataclass(frozen=True)
class FunctionType(Type):
    result: Type
    parameters: tuple[Type, ...]
    variadic: bool


VOID = Sizeless("void")
POINTER = Pointer()
BIT = Int(1)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def parts_of(aggregate: Type) -> list[tuple[int, Type]]:
    """The offset and type of each direct part of a struct, array or vector."""
    if isinstance(aggregate, Struct):
        return list(zip(aggregate.offsets, aggregate.fields, strict=True))
    assert isinstance(aggregate, Array | Vector)
    return [(index * aggregate.element.size, aggregate.element) for index in range(aggregate.length)]


def is_aggregate(type: Type) -> bool:
    return isinstance(type, Struct | Array | Vector)


@dataclass(slots=True)
class Value:
    type: Type


@dataclass(slots=True)
class Local(Value):
    name: str


@dataclass(slots=True)
class Global(Value):
    name: str


@dataclass(slots=True)
class Number(Value):
    """The bits of an integer or a float, never negative."""

    bits: int


@dataclass(slots=True)
class Zero(Value):
    """null or zeroinitializer; also undef and poison, for which zero is as good as any value."""


@dataclass(slots=True)
class Aggregate(Value):
    items: list[Value]


@dataclass(slots=True)
class Bytes(Value):
    data: bytes


@dataclass(slots=True)
class Computed(Value):
    """A constant expression."""

    instruction: Instruction


@dataclass(slots=True)
class Opaque(Value):
    """A value with no meaning outside LLVM or the target, such as inline assembly."""

    description: str
    text: str = ""


@dataclass(slots=True, eq=False)
class Instruction:
    opcode: str
    type: Type
    operands: list[Value]
    flags: frozenset[str] = frozenset()  # nsw, volatile, contract, a predicate, an atomic operation...
    labels: tuple[str, ...] = ()  # a terminator's targets, or a phi's predecessors
    indices: tuple[int, ...] = ()  # of extractvalue and insertvalue, or a declaration's metadata
    subject: Type = VOID  # what alloca allocates, getelementptr indexes or call calls
    align: int = 0
    name: str = ""
    location: int | None = None  # the number of its DILocation


@dataclass(slots=True)
class Parameter:
    type: Type
    name: str
    attributes: dict[str, Type | None]  # sret, byval and byref have a type


@dataclass(slots=True, eq=False)
class Block:
    label: str
    instructions: list[Instruction]


@dataclass(slots=True, eq=False)
class Function:
    name: str
    result: Type
    parameters: list[Parameter]
    variadic: bool
    keywords: frozenset[str]  # linkage, calling convention and the result's attributes
    attributes: str
    subprogram: int | None
    header: str
    body: list[str] | None  # unread lines; None for a declaration


@dataclass(slots=True, eq=False)
class GlobalVariable:
    name: str
    type: Type
    initializer: Value | None
    keywords: frozenset[str]
    address_space: int
    align: int
    debug: int | None
