"""What an expression can stand for, and the conversions between C's types."""

from dataclasses import dataclass
from typing import Any

from hip2py.errors import Hip2pyError
from hip2py.lang.functions import Function
from hip2py.lang.records import RecordType
from hip2py.lang.types import (
    INTEGERS,
    AddressType,
    ArrayType,
    CType,
    FloatType,
    FunctionType,
    IntType,
    NumberType,
    PointerType,
    VolatileType,
    array_of,
    boolean,
    f64,
    function_type,
    i32,
    i64,
    i128,
    pointer_to,
    u8,
    u64,
    u128,
    unqualified,
    void,
    volatile,
)
from hip2py.lang.variables import write_value
from hip2py.lower import copies, ir
from hip2py.lower.builder import Builder, unsigned_of_size
from hip2py.lower.copies import is_aggregate, machine_type
from hip2py.lower.ir import Op, const, ptr


@dataclass
class Literal:
    """A number that has not yet met a type."""

    value: int | float


@dataclass
class Choice:
    """`1.0 if c else 0.0`, which like a literal takes its neighbour's type."""

    condition: Op
    first: "Literal | Choice"
    second: "Literal | Choice"


@dataclass
class Value:
    op: Op
    type: CType


@dataclass
class Place:
    """Memory that can be read and written. Structs and arrays are always places."""

    address: Op
    type: CType
    # For a bit field: its first bit at that address, and its width.
    bits: tuple[int, int] | None = None
    # A new local that nothing else names, so a variable may take it over with no copy.
    fresh: bool = False


@dataclass
class Items:
    """A list or tuple, which takes the type of the array or struct that it fills."""

    items: "list[Typed]"


@dataclass
class Static:
    """A Python object that exists only while compiling, such as a type or a function."""

    object: Any
    # For a method: the struct that it was looked up on.
    receiver: "Typed | None" = None


Typed = Literal | Choice | Value | Place | Items | Static


def type_of(typed: Typed) -> CType:
    """The type that an expression has with no neighbour."""
    match typed:
        case Value(type=ctype) | Place(type=ctype):
            return unqualified(ctype)
        case Literal(float()):
            return f64
        case Literal(number):
            return next((t for t in (i32, i64, u64, i128) if t.lowest <= number <= t.highest), u128)
        case Choice(_, first, second):
            return common_type(type_of(first), type_of(second))
        case Static(None):
            return ptr
        case Static(Function(signature=signature)):
            return function_type(list(signature.parameters.values()), signature.result)
        case Static(unknown):
            raise Hip2pyError(
                f"{getattr(unknown, '__name__', unknown)!r:.60} is not a value that a kernel can use"
            )
    raise Hip2pyError("a list needs a type, as in Array[i32, 2]([1, 2])")


def decayed(ctype: CType) -> CType:
    if isinstance(ctype, PointerType):
        return pointer_to(ctype.target)
    return pointer_to(ctype.element) if isinstance(ctype, ArrayType) else ctype


def common_type(x: CType, y: CType) -> CType:
    if x is y:
        return x
    if isinstance(x, NumberType) and isinstance(y, NumberType):
        return max(
            x, y, key=lambda t: (isinstance(t, FloatType), t.bits, isinstance(t, IntType) and not t.signed)
        )
    x, y = decayed(x), decayed(y)
    if isinstance(x, AddressType) and isinstance(y, AddressType):
        return y if x is ptr or (y is not ptr and not converts_implicitly(y, x)) else x
    raise Hip2pyError(f"{x} and {y} have no common type")


def shared_type(operands: list[Typed]) -> CType:
    """The type in which operands meet. Literals adopt that of the others, where they can."""
    untyped = [type_of(typed) for typed in operands if isinstance(typed, Literal | Choice)]
    types = [type_of(typed) for typed in operands if not isinstance(typed, Literal | Choice)]
    if not types or all(ctype is boolean for ctype in types):
        types += untyped
    elif f64 in untyped and not any(isinstance(ctype, FloatType) for ctype in types):
        types.append(f64)
    result = types[0]
    for ctype in types[1:]:
        result = common_type(result, ctype)
    return result


def converts_implicitly(source: CType, target: CType) -> bool:
    if isinstance(source, NumberType) or target is boolean:
        return isinstance(target, NumberType)
    if isinstance(source, FunctionType) or isinstance(target, FunctionType):
        return isinstance(source, AddressType) and isinstance(target, AddressType)
    if not (isinstance(source, PointerType) and isinstance(target, PointerType)):
        return False
    return _points_alike(unqualified(source.target), unqualified(target.target))


def _points_alike(x: CType, y: CType) -> bool:
    if isinstance(x, RecordType) and x.derives_from(y):
        return True
    if isinstance(x, IntType) and isinstance(y, IntType):
        return x.size == y.size
    if isinstance(x, ArrayType) and isinstance(y, ArrayType):
        return x.length == y.length and _points_alike(unqualified(x.element), unqualified(y.element))
    return x is y or void in (x, y)


def _constant_initialiser(typed: Typed) -> Any:
    """Nested Python lists, if there is nothing but numbers in them."""
    if isinstance(typed, Items):
        items = [_constant_initialiser(item) for item in typed.items]
        return None if None in items else items
    if isinstance(typed, Value) and typed.op.name == "const":
        return typed.op.attr
    return typed.value if isinstance(typed, Literal) else None


class Values:
    """Reads, writes and converts typed expressions."""

    def __init__(self, build: Builder) -> None:
        self.build = build

    def loaded(self, typed: Typed) -> Typed:
        """Read a scalar place now, before later operands can change it."""
        if not isinstance(typed, Place) or is_aggregate(typed.type):
            return typed
        ctype = unqualified(typed.type)
        if ctype is void:
            raise Hip2pyError("cannot read through a Ptr[void]; convert it first, as in Ptr[f32](p)")
        if typed.bits:
            return Value(self._load_bits(typed, *typed.bits), ctype)
        if ctype is boolean:
            return Value(
                self.build.convert(self.build.load(typed.address, u8, _access(typed)), boolean), ctype
            )
        return Value(self.build.load(typed.address, machine_type(ctype), _access(typed)), ctype)

    def scalar(self, typed: Typed) -> Value:
        ctype = decayed(type_of(typed))
        return Value(self.coerce(typed, ctype), ctype)

    def condition(self, typed: Typed) -> Op:
        return self.coerce(typed, boolean)

    def coerce(self, typed: Typed, target: CType, explicit: bool = False) -> Op:
        """A scalar of the target type."""
        target = unqualified(target)
        if isinstance(target, PointerType) and target.reference and not explicit:
            if self._binds_to_reference(typed, unqualified(target.target)):
                return self.address_as(typed, unqualified(target.target))
        machine = machine_type(target)
        source: CType
        match self.loaded(typed):
            case Literal(number) if isinstance(target, NumberType):
                return const(target, number)
            case Literal(int(number)) if machine is ptr and (explicit or number == 0):
                return const(ptr, number)
            case Choice(condition, first, second):
                return self.build.select(condition, self.coerce(first, target), self.coerce(second, target))
            case Static(None):
                op, source = const(ptr, 0), ptr
            case Static(Function() as function):
                op, source = ir.floating("function", ptr, function), ptr
            case Place(address, ArrayType(element=element)):
                op, source = address, pointer_to(element)
            case Value(op, source) if source is not void:
                pass
            case _:
                raise Hip2pyError(f"expected {target}, not {type_of(typed)}")
        if is_aggregate(target) or target is void or not (explicit or converts_implicitly(source, target)):
            raise Hip2pyError(f"expected {target}, not {source}")
        return self.build.convert(op, machine)

    def _binds_to_reference(self, typed: Typed, target: CType) -> bool:
        if isinstance(typed, Items):
            return True
        source = type_of(typed)
        if isinstance(source, AddressType):
            return (
                isinstance(target, AddressType)
                and source is not pointer_to(target)
                and source is not pointer_to(target, True)
            )
        return not isinstance(source, ArrayType) or _points_alike(source, target)

    def address_as(self, typed: Typed, ctype: CType) -> Op:
        """The address of a place of this type: the expression's own, or else a temporary's."""
        if isinstance(typed, Place) and not typed.bits:
            source = type_of(typed)
            if _points_alike(source, ctype) or machine_type(source) is machine_type(ctype):
                return typed.address
        temporary = Place(self.build.temporary(ctype), ctype)
        self.assign(temporary, typed)
        return temporary.address

    def assign(self, place: Place, typed: Typed) -> None:
        ctype = unqualified(place.type)
        if isinstance(typed, Items) and is_aggregate(ctype):
            self._fill(place, typed)
        elif (
            isinstance(ctype, ArrayType)
            and isinstance(typed, Value)
            and isinstance(text := typed.op.attr, bytes)
        ):
            if len(text) - 1 > ctype.size:
                raise Hip2pyError(f"{len(text) - 1} bytes are too many for {ctype}")
            copies.initialize(
                self.build, place.address, ir.floating("static", ptr, text.ljust(ctype.size, b"\0")), ctype
            )
        elif is_aggregate(ctype):
            if not isinstance(typed, Place) or not _points_alike(type_of(typed), ctype):
                raise Hip2pyError(f"expected {ctype}, not {type_of(typed)}")
            copies.copy(self.build, place.address, typed.address, ctype)
        elif place.bits:
            self._store_bits(place, self.coerce(typed, ctype), *place.bits)
        else:
            value = self.coerce(typed, ctype)
            self.build.store(
                place.address, self.build.convert(value, u8) if ctype is boolean else value, _access(place)
            )

    def _fill(self, place: Place, items: Items) -> None:
        ctype = unqualified(place.type)
        count = ctype.length if isinstance(ctype, ArrayType) else len(ctype.fields)  # type: ignore[attr-defined]
        if len(items.items) > count:
            raise Hip2pyError(f"{len(items.items)} values are too many for {ctype}")
        initialiser = _constant_initialiser(items)
        if initialiser and isinstance(ctype, ArrayType) and ctype.size > 32:
            data = bytearray(ctype.size)
            write_value(memoryview(data), ctype, initialiser, lambda address: 0)
            copies.initialize(self.build, place.address, ir.floating("static", ptr, bytes(data)), ctype)
        elif isinstance(ctype, ArrayType):
            stride, given = ctype.element.size, len(items.items)
            for index, item in enumerate(items.items):
                self.assign(Place(self.build.offset(place.address, index * stride), ctype.element), item)
            rest = self.build.offset(place.address, given * stride)
            copies.fill(self.build, rest, 0, array_of(ctype.element, count - given))
        else:
            assert isinstance(ctype, RecordType)
            self.set_fields(place, dict(zip(ctype.fields, items.items, strict=False)))

    def set_fields(self, place: Place, values: dict[str, Typed]) -> None:
        copies.fill(self.build, place.address, 0, place.type)
        for name, value in values.items():
            self.assign(self.field(place, name), value)

    def field(self, place: Place, name: str) -> Place:
        record = unqualified(place.type)
        if not isinstance(record, RecordType) or name not in record.fields:
            raise Hip2pyError(f"{record} has no field {name}")
        field = record.fields[name]
        ctype = volatile(field.type) if isinstance(place.type, VolatileType) else field.type
        bits = None if field.bit_width is None else (field.bit_offset % 8, field.bit_width)
        return Place(self.build.offset(place.address, field.offset), ctype, bits)

    def _bit_window(self, place: Place, first: int, width: int) -> tuple[Op, list[tuple[int, CType]]]:
        """The bytes that hold a bit field, as one integer. No other byte is touched."""
        size = (first + width + 7) // 8
        pieces = list(copies.integer_pieces(0, size))
        window = const(unsigned_of_size(max(4, 1 << (size - 1).bit_length())), 0)
        for offset, piece in pieces:
            access = _access(place)._replace(copying=True)
            part = self.build.convert(
                self.build.load(self.build.offset(place.address, offset), piece, access), window.type
            )
            window = self.build.binary("or", window, self.build.binary("shl", part, offset * 8))
        return window, pieces

    def _load_bits(self, place: Place, first: int, width: int) -> Op:
        ctype = unqualified(place.type)
        window, _ = self._bit_window(place, first, width)
        bits = window.type.size * 8
        window = self.build.convert(window, INTEGERS[bits, isinstance(ctype, IntType) and ctype.signed])
        topmost = self.build.binary("shl", window, bits - first - width)
        return self.build.convert(self.build.binary("shr", topmost, bits - width), ctype)

    def _store_bits(self, place: Place, value: Op, first: int, width: int) -> None:
        build = self.build
        window, pieces = self._bit_window(place, first, width)
        mask = (1 << width) - 1 << first
        inserted = build.binary("and", build.binary("shl", build.convert(value, window.type), first), mask)
        window = build.binary("or", build.binary("and", window, ~mask), inserted)
        for offset, piece in pieces:
            part = build.convert(build.binary("shr", window, offset * 8), piece)
            build.store(build.offset(place.address, offset), part, _access(place))


def _access(place: Place) -> ir.Access:
    return ir.Access(volatile=isinstance(place.type, VolatileType))
