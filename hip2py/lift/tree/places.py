"""Turns IR's untyped addresses back into the source's variables, elements and fields.

Debug information only guides the choice: where no part of a place has the right offset and type, the
pointer is cast, so the bytes touched are always those that the IR touches.
"""

from collections.abc import Callable
from typing import NamedTuple

from hip2py.lang.types import (
    AddressType,
    ArrayType,
    CType,
    FloatType,
    IntType,
    NumberType,
    PointerType,
    VolatileType,
    boolean,
    i32,
    i64,
    pointer_to,
    u8,
    unqualified,
    void,
    volatile,
)
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import Record
from hip2py.lift.tree.syntax import Element, Expression, Member, root_variable


class Address(NamedTuple):
    """`offset` bytes from the start of a place."""

    place: Expression
    offset: int = 0

    def plus(self, count: int) -> "Address":
        return Address(self.place, self.offset + count)


def pointee(pointer: Expression) -> Address:
    if not isinstance(pointer.type, PointerType):
        pointer = build.convert(build.VOID_POINTER, pointer)
    return Address(build.dereference(pointer))


def size_of(ctype: CType) -> int:
    return 0 if ctype is void else ctype.size


def _index(count: int) -> Expression:
    return build.literal(count, i32 if i32.lowest <= count <= i32.highest else i64)


def _normalised(address: Address) -> Address:
    """Turn whole strides of the offset into an index."""
    place, offset = address
    size = size_of(place.type)
    if not size or 0 <= offset < size or not isinstance(place, Element):
        return address
    if isinstance(place.type, Record) and offset > 0 and _has_open_end(place.type):
        return address
    steps, offset = divmod(offset, size)
    return Address(build.element(build.address_of(place), _index(steps)), offset)


def _has_open_end(record: Record) -> bool:
    return (
        bool(record.fields)
        and isinstance(record.fields[-1].type, ArrayType)
        and not record.fields[-1].type.size
    )


def _search(address: Address, wanted: Callable[[Address], bool]) -> Address | None:
    """The outermost part of a place that holds the address and is wanted."""
    if wanted(address):
        return address
    place, offset = address
    if isinstance(place.type, ArrayType) and place.type.element.size:
        index, rest = divmod(offset, place.type.element.size)
        return _search(Address(build.element(place, _index(index)), rest), wanted)
    if isinstance(place.type, Record):
        for field in place.type.fields_at(offset):
            if found := _search(Address(build.member(place, field), offset - field.offset), wanted):
                return found
    return None


def find(address: Address, wanted: Callable[[CType], bool]) -> Expression | None:
    """The outermost part that starts at the address and has a wanted type."""
    found = _search(_normalised(address), lambda part: part.offset == 0 and wanted(part.place.type))
    return found.place if found else None


def find_bit_field(address: Address, shift: int, width: int) -> Expression | None:
    def field_of(part: Address) -> Member | None:
        for field in part.place.type.fields if isinstance(part.place.type, Record) else []:
            if (field.bit_offset, field.bit_width) == (part.offset * 8 + shift, width):
                return Member(unqualified(field.type), (part.place,), field)
        return None

    holder = _search(_normalised(address), lambda part: field_of(part) is not None)
    return field_of(holder) if holder else None


def natural_pointer(address: Address) -> Expression:
    """A pointer to the outermost thing at the address; to its first element, if that is an array."""
    if place := find(address, lambda ctype: not isinstance(ctype, ArrayType)):
        return build.address_of(place)
    as_bytes = build.convert(pointer_to(u8), natural_pointer(Address(_innermost_start(address.place))))
    return build.address_of(build.element(as_bytes, _index(address.offset)))


def _innermost_start(place: Expression) -> Expression:
    while isinstance(place.type, ArrayType):
        place = build.element(place, _index(0))
    return place


def pointer(address: Address, ctype: CType) -> Expression:
    if isinstance(ctype, PointerType) and ctype.target is not void:
        target = unqualified(ctype.target)
        if place := find(address, lambda candidate: _is_a(candidate, target)):
            return build.convert(ctype, build.address_of(place))
    return build.convert(ctype, natural_pointer(address))


def _is_a(ctype: CType, other: CType) -> bool:
    return ctype is other or (isinstance(ctype, Record) and ctype.derives_from(other))


def place_of(address: Address, ctype: CType) -> Expression:
    return find(address, lambda found: found is ctype) or build.dereference(
        pointer(address, pointer_to(ctype))
    )


def is_same_kind(ctype: CType, other: CType) -> bool:
    """Whether two scalar types differ at most in sign or in what they point to."""
    if isinstance(ctype, IntType) and isinstance(other, IntType):
        return ctype.bits == other.bits
    if isinstance(ctype, FloatType):
        return ctype is other
    return isinstance(ctype, AddressType) and isinstance(other, AddressType)


def scalar_place(address: Address, like: CType, is_volatile: bool) -> Expression:
    """A place of the size of `like`, and if possible of its kind."""

    def same_size(ctype: CType) -> bool:
        return (
            isinstance(ctype, NumberType | AddressType) and ctype.size == like.size and ctype is not boolean
        )

    place = find(address, lambda ctype: is_same_kind(ctype, like)) or find(address, same_size)
    place = place or place_of(address, like)
    if is_volatile and not isinstance(build.stored_type(place), VolatileType) and not root_variable(place):
        return build.dereference(build.convert(pointer_to(volatile(place.type)), build.address_of(place)))
    return place


def step(address: Address, stride: int, index: Expression, element_type: Callable[[], CType]) -> Address:
    """The address `index` strides further."""

    def is_element(part: Address) -> bool:
        return isinstance(part.place, Element) and size_of(part.place.type) == stride

    found = _search(_normalised(address), is_element)
    if found and build.is_literal(found.place.operands[1], 0):
        return Address(build.element(found.place.operands[0], index), found.offset)
    if found:
        return Address(build.element(build.address_of(found.place), index), found.offset)
    first = find(address, lambda ctype: size_of(ctype) == stride) or place_of(address, element_type())
    return Address(build.element(build.address_of(first), index))
