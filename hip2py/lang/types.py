"""C's types as Python objects: numbers, pointers, arrays and function pointers."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from hip2py.errors import Hip2pyError

inf = float("inf")
nan = float("nan")


class CType:
    """A type of the kernel language. Equal types are the same object."""

    name: str

    @property
    def size(self) -> int:
        raise Hip2pyError(f"{self.name} has no size")

    @property
    def align(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return self.name


class VoidType(CType):
    name = "void"


class TypedInt(int):
    """A module-level integer that keeps its C type, such as `u32(5)` or an enum's member."""

    ctype: NumberType


class TypedFloat(float):
    ctype: NumberType


class NumberType(CType):
    def __init__(self, name: str, bits: int) -> None:
        self.name = name
        self.bits = bits

    @property
    def size(self) -> int:
        return (self.bits + 7) // 8

    def convert(self, value: float) -> int | float:
        """The value that C's conversion to this type gives."""
        raise NotImplementedError

    def pack(self, value: float) -> bytes:
        raise NotImplementedError

    def unpack(self, data: bytes) -> int | float:
        raise NotImplementedError

    def __call__(self, value: float = 0) -> Any:
        converted = self.convert(value)
        typed = TypedInt(converted) if isinstance(converted, int) else TypedFloat(converted)
        typed.ctype = self
        return typed


class IntType(NumberType):
    def __init__(self, name: str, bits: int, signed: bool) -> None:
        super().__init__(name, bits)
        self.signed = signed
        self.lowest = -(1 << bits - 1) if signed else 0
        self.highest = self.lowest + (1 << bits) - 1

    @property
    def carrier(self) -> IntType:
        """The GPU converts a float to this, and a narrower integer keeps the low bits."""
        return u32 if self is u16 else i32

    def convert(self, value: float) -> int:
        if self.bits == 1:
            return int(value != 0)
        if isinstance(value, float) and self.bits < 32:
            value = self.carrier.convert(value)
        if isinstance(value, float):
            return 0 if value != value else int(min(max(value, self.lowest), self.highest))
        return (int(value) - self.lowest) % (1 << self.bits) + self.lowest

    def pack(self, value: float) -> bytes:
        return self.convert(value).to_bytes(self.size, "little", signed=self.signed)

    def unpack(self, data: bytes) -> int:
        return self.convert(int.from_bytes(data, "little"))


class FloatType(NumberType):
    def __init__(self, name: str, bits: int, digits: int, code: str) -> None:
        super().__init__(name, bits)
        self.digits = digits
        self.code = "<" + code

    def convert(self, value: float) -> float:
        return self.unpack(self.pack(value))

    def pack(self, value: float) -> bytes:
        if isinstance(value, int):
            value = _round_to_digits(value, self.digits)
        try:
            return struct.pack(self.code, value)
        except OverflowError:
            return struct.pack(self.code, inf if value > 0 else -inf)

    def unpack(self, data: bytes) -> float:
        return float(struct.unpack(self.code, data)[0])


class BrainFloatType(FloatType):
    """The upper half of an f32."""

    def pack(self, value: float) -> bytes:
        bits = int.from_bytes(super().pack(value), "little")
        rounded = bits | 0x400000 if value != value else bits + 0x7FFF + (bits >> 16 & 1)
        return (rounded >> 16).to_bytes(2, "little")

    def unpack(self, data: bytes) -> float:
        return super().unpack(b"\0\0" + data)


def _round_to_digits(value: int, digits: int) -> float:
    """Round in one step: going through f64 would round twice."""
    unit = 1 << max(abs(value).bit_length() - digits, 0)
    quotient, rest = divmod(value, unit)
    return float((quotient + (2 * rest + (quotient & 1) > unit)) * unit)


void = VoidType()
boolean = IntType("bool", 1, signed=False)
i8, i16, i32, i64, i128 = (IntType(f"i{bits}", bits, signed=True) for bits in (8, 16, 32, 64, 128))
u8, u16, u32, u64, u128 = (IntType(f"u{bits}", bits, signed=False) for bits in (8, 16, 32, 64, 128))
f16 = FloatType("f16", 16, 11, "e")
bf16 = BrainFloatType("bf16", 16, 8, "f")
f32 = FloatType("f32", 32, 24, "f")
f64 = FloatType("f64", 64, 53, "d")

INTEGERS = {(t.bits, t.signed): t for t in (boolean, i8, i16, i32, i64, i128, u8, u16, u32, u64, u128)}
NUMBERS: dict[str, NumberType] = {t.name: t for t in (*INTEGERS.values(), f16, bf16, f32, f64)}


class AddressType(CType):
    """A pointer to data or to a function."""

    @property
    def size(self) -> int:
        return 8

    def __call__(self, value: object = None) -> Any:
        """In an initialiser a cast changes nothing: the bytes are the same."""
        return value


class PointerType(AddressType):
    def __init__(self, target: CType, reference: bool) -> None:
        self.target = target
        self.reference = reference
        self.name = f"{'Ref' if reference else 'Ptr'}[{target}]"


class FunctionType(AddressType):
    def __init__(self, parameters: tuple[CType, ...], result: CType) -> None:
        self.parameters = parameters
        self.result = result
        self.name = f"Func[{list(parameters)}, {result}]"


class VolatileType(CType):
    def __init__(self, target: CType) -> None:
        self.target = target
        self.name = f"Volatile[{target}]"

    @property
    def size(self) -> int:
        return self.target.size

    @property
    def align(self) -> int:
        return self.target.align


class ArrayType(CType):
    def __init__(self, element: CType, length: int) -> None:
        self.element = element
        self.length = length
        self.name = f"Array[{element}, {length}]"

    @property
    def size(self) -> int:
        return self.element.size * self.length

    @property
    def align(self) -> int:
        return self.element.align

    def __call__(self, items: Sequence[object] = ()) -> Any:
        return items


class TypeParameter(CType):
    """A TypeVar in a generic function's signature."""

    def __init__(self, name: str) -> None:
        self.name = name


@cache
def _interned(kind: type[CType], *parts: object) -> Any:
    return kind(*parts)


def pointer_to(target: CType, reference: bool = False) -> PointerType:
    pointer: PointerType = _interned(PointerType, target, reference)
    return pointer


def array_of(element: CType, *lengths: int) -> CType:
    for length in reversed(lengths):
        if not isinstance(length, int) or length < 0:
            raise Hip2pyError(f"an array's length must be a constant integer, not {length!r}")
        element = _interned(ArrayType, element, int(length))
    return element


def volatile(target: CType) -> CType:
    if isinstance(target, ArrayType):
        return array_of(volatile(target.element), target.length)
    qualified: CType = _interned(VolatileType, unqualified(target))
    return qualified


def function_type(parameters: Sequence[CType], result: CType) -> FunctionType:
    function: FunctionType = _interned(FunctionType, tuple(parameters), result)
    return function


def unqualified(ctype: CType) -> CType:
    return ctype.target if isinstance(ctype, VolatileType) else ctype


def as_ctype(annotation: object) -> CType:
    """The type that an evaluated annotation names."""
    ctype = find_ctype(annotation)
    if ctype is None:
        raise Hip2pyError(
            f"{getattr(annotation, '__name__', annotation)!r} is not a type of the kernel language; "
            "use one such as i32, f32 or Ptr[f32]"
        )
    return ctype


def find_ctype(annotation: object) -> CType | None:
    if isinstance(annotation, CType):
        return annotation
    if annotation is bool:
        return boolean
    if annotation is None:
        return void
    if isinstance(annotation, TypeVar):
        parameter: CType = _interned(TypeParameter, annotation.__name__)
        return parameter
    return getattr(annotation, "__ctype__", None) if isinstance(annotation, type) else None


def sizeof(annotation: object) -> int:
    return as_ctype(annotation).size


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


class Ptr:
    def __class_getitem__(cls, target: object) -> PointerType:
        return pointer_to(as_ctype(target))


class Ref:
    def __class_getitem__(cls, target: object) -> PointerType:
        return pointer_to(as_ctype(target), reference=True)


class Volatile:
    def __class_getitem__(cls, target: object) -> CType:
        return volatile(as_ctype(target))


class Array:
    def __class_getitem__(cls, shape: tuple[Any, ...]) -> CType:
        if not isinstance(shape, tuple):
            raise Hip2pyError(
                "an array needs a length, as in Array[f32, 4]; a parameter is usually a Ptr[f32]"
            )
        return array_of(as_ctype(shape[0]), *shape[1:])


class Func:
    def __class_getitem__(cls, signature: tuple[Sequence[object], object]) -> FunctionType:
        parameters, result = signature
        return function_type([as_ctype(parameter) for parameter in parameters], as_ctype(result))
