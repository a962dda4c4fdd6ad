"""The module-level things that a translation defines. They get their final names when it is assembled."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from hip2py.errors import Location
from hip2py.lang.records import Field
from hip2py.lang.types import ArrayType, CType, IntType, PointerType, function_type, pointer_to

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from hip2py.lift.tree.syntax import Expression, Statement, Variable


class Definition:
    def __init__(self, names: list[str], location: Location | None, is_library: bool) -> None:
        self.names = names  # the shortest first; a longer one is used to tell it from others
        self.name = names[0]
        self.location = location
        self.is_library = is_library
        self._twin: Any = None

    @property
    def canonical(self) -> Self:
        """The definition that is written in place of this one, since they are alike."""
        twin: Self | None = self._twin
        return twin.canonical if twin else self

    def merge_into(self, twin: Any) -> None:
        self._twin = None if twin is self else twin


class Layout(NamedTuple):
    base: Record | None
    fields: list[Field]
    lines: Mapping[str, int] = {}  # where the source declares each field


class Record(Definition, CType):
    """A struct or union. Its fields are read on first use, since they may point back to it."""

    def __init__(
        self,
        names: list[str],
        location: Location | None,
        is_library: bool,
        size: int,
        read_layout: Callable[[], Layout],
    ) -> None:
        super().__init__(names, location, is_library)
        self._size = size
        self._read_layout = read_layout
        self.declared_align = 0
        self.is_union = False
        self.is_trivial = True  # It may be copied as bytes, so the ABI passes it by value.
        self.is_anonymous = False
        self.is_plain = True  # Its fields describe all that it holds.
        self.methods: list[Function] = []
        self.overloads: list[Function] = []  # the operators and constructors that are written for it

    @cached_property
    def layout(self) -> Layout:
        return self._read_layout()

    @cached_property
    def fields(self) -> list[Field]:
        """The inherited fields too."""
        return [*(self.layout.base.fields if self.layout.base else []), *self.layout.fields]

    @property
    def size(self) -> int:
        return self._size

    def grow_to(self, size: int) -> None:
        """A class that was known only by name turns out to have a size."""
        self._size = max(self._size, size)

    @cached_property
    def natural_align(self) -> int:
        return max((member.type.align for member in self.fields), default=1)

    @cached_property
    def align(self) -> int:
        """Debug information does not say that a struct is packed, but its layout shows it."""
        align = self.natural_align
        plain = [member for member in self.fields if member.bit_width is None]
        while self.size % align or any(member.offset % min(align, member.type.align) for member in plain):
            align //= 2
        return max(align, self.declared_align)

    @cached_property
    def has_overlap(self) -> bool:
        ordered = sorted(self.fields, key=lambda member: member.bit_offset)
        return any(a.end_bit > b.bit_offset for a, b in zip(ordered, ordered[1:], strict=False))

    @cached_property
    def _in_order(self) -> list[Field] | None:
        """The fields by offset, if each byte is in one at most. An array of no length covers all after it."""
        is_simple = not self.has_overlap and all(member.type.size for member in self.fields)
        return sorted(self.fields, key=lambda member: member.bit_offset) if is_simple else None

    def fields_at(self, offset: int) -> list[Field]:
        """Those that hold a byte, other than bit fields."""
        near = self.fields
        if self._in_order:
            after = bisect_right(self._in_order, offset, key=lambda member: member.offset)
            near = self._in_order[max(after - 1, 0) : after]
        return [
            member
            for member in near
            if member.bit_width is None and member.offset <= offset
            if offset * 8 < member.end_bit or not member.type.size
        ]

    @property
    def has_constructor(self) -> bool:
        own = any(function.special == "__init__" for function in self.overloads)
        return own or (self.layout.base is not None and self.layout.base.has_constructor)

    def derives_from(self, other: CType) -> bool:
        return self is other or (self.layout.base is not None and self.layout.base.derives_from(other))


class Enumeration(Definition, IntType):
    def __init__(self, names: list[str], location: Location | None, is_library: bool, base: IntType) -> None:
        IntType.__init__(self, names[0], base.bits, base.signed)
        super().__init__(names, location, is_library)
        self.base = base
        self.members: dict[str, int] = {}
        self.is_scoped = False
        self._constants: dict[str, Constant] = {}

    @cached_property
    def members_by_value(self) -> dict[int | float, str]:
        """The first that has each."""
        return {value: name for name, value in reversed(self.members.items())}

    def constant(self, member: str) -> Constant:
        """A member under its own name, as C++ has it."""
        if member not in self._constants:
            self._constants[member] = made = Constant(member, self.location, self.members[member])
            made.is_library, made.enumeration = self.is_library, self
        return self._constants[member]


class Constant(Definition):
    """A macro or constant of the source, as a Python number."""

    def __init__(self, name: str, location: Location | None, value: int | float) -> None:
        super().__init__([name], location, is_library=False)
        self.value = value
        self.is_hex = False
        self.enumeration: Enumeration | None = None


class Alias(Definition):
    """A typedef."""

    def __init__(self, name: str, location: Location, ctype: CType) -> None:
        super().__init__([name], location, is_library=False)
        self.type = ctype


class GlobalVariable(Definition):
    symbol: str
    type: CType
    maker: str  # the function of hip2py.lang that declares it
    align: int = 0
    initializer: Expression | None = None
    is_local: bool = False  # A function declares it.
    lengths: dict[int, Expression]  # how the source spelled an array's
    is_constant: bool = False
    is_thread_local: bool = False

    @property
    def is_place(self) -> bool:
        """Whether its name stands for the object, and not for a pointer to it."""
        is_array = isinstance(self.type, ArrayType) and self.maker != "dynamic_shared"
        return is_array or self.maker in ("host_var", "c_var")


@dataclass
class Parameter:
    name: str
    type: CType
    # A scalar is one argument; a value in memory is a pointer to a copy; pieces are parts of its bytes.
    passing: Literal["scalar", "memory", "pieces"]
    arguments: list[int]
    number: int = 0  # its position in the source, from 1


@dataclass
class Signature:
    parameters: list[Parameter]
    result: CType
    result_argument: int | None = None  # the hidden pointer through which the ABI returns the result
    variadic: bool = False
    follows_source: bool = False


@dataclass
class Body:
    parameters: list[Variable]
    statements: list[Statement]
    options: dict[str, object] = field(default_factory=dict)  # for the decorator


class Function(Definition):
    symbol: str
    signature: Signature
    decorator: str
    owner: Record | None = None
    operator: str = ""  # the Python operator that it overloads, such as `+`
    special: str = ""  # the special method that it stands for, such as `__add__` or `__init__`
    operand_classes: tuple[Record, ...] = ()  # those with which it is registered as an overload
    is_external: bool = False  # A library or another translation defines it.
    body: Body | None = None  # None for a declaration

    @property
    def ends_with_allocator(self) -> bool:
        """Whether it is a constructor whose last parameter is the `std::allocator` that nobody passes."""
        if self.special != "__init__" or len(self.signature.parameters) <= 2:
            return False
        last = self.signature.parameters[-1].type
        record = last.target if isinstance(last, PointerType) and last.reference else None
        return (
            isinstance(record, Record) and record.is_library and record.names[-1].startswith("std_allocator_")
        )

    @property
    def pointer_type(self) -> CType:
        parameters = [as_variable_type(parameter.type) for parameter in self.signature.parameters]
        return function_type(parameters, as_variable_type(self.signature.result))


def is_composite(ctype: CType) -> bool:
    return isinstance(ctype, Record | ArrayType)


def is_pinned(ctype: CType) -> bool:
    """Whether an object may point into itself, so that it must be built where it will stay."""
    return isinstance(ctype, Record) and not ctype.is_trivial


def is_ref(ctype: CType) -> bool:
    return isinstance(ctype, PointerType) and ctype.reference


def as_variable_type(ctype: CType) -> CType:
    """Inside a function, a `Ref` is a plain pointer."""
    return pointer_to(ctype.target) if isinstance(ctype, PointerType) else ctype
