"""Rewrites an IR constant as a value of the source's type."""

from bisect import bisect_left
from collections.abc import Callable

from hip2py.frontend.ir import model as ir
from hip2py.lang.records import Field
from hip2py.lang.types import (
    AddressType,
    ArrayType,
    CType,
    FloatType,
    IntType,
    NumberType,
    i8,
    u8,
    unqualified,
)
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree.definitions import Record
from hip2py.lift.tree.syntax import Construct, Expression, Literal, Text, Untranslatable


def constant_offset(instruction: ir.Instruction) -> int:
    """The distance that a getelementptr with constant indices adds."""
    offset = 0
    type: ir.Type = ir.Array(0, instruction.subject)
    for operand in instruction.operands[1:]:
        assert isinstance(operand, ir.Number) and isinstance(operand.type, ir.Int)
        index = operand.bits - (operand.bits >> operand.type.bits - 1 << operand.type.bits)
        if isinstance(type, ir.Struct):
            offset, type = offset + type.offsets[index], type.fields[index]
        else:
            assert isinstance(type, ir.Array | ir.Vector)
            offset, type = offset + index * type.element.size, type.element
    return offset


class Image:
    """A constant's bytes, and the addresses among them."""

    def __init__(self, constant: ir.Value, address_of: Callable[[ir.Value], Expression]) -> None:
        self._data = bytearray(constant.type.size)
        self._addresses: dict[int, ir.Value] = {}
        self._address_of = address_of
        self._write(constant, 0)
        self._offsets = list(self._addresses)

    @property
    def has_addresses(self) -> bool:
        return bool(self._addresses)

    def _write(self, constant: ir.Value, offset: int) -> None:
        match constant:
            case ir.Zero():
                pass
            case ir.Number():
                self._data[offset : offset + constant.type.size] = constant.bits.to_bytes(
                    constant.type.size, "little"
                )
            case ir.Bytes():
                self._data[offset : offset + len(constant.data)] = constant.data
            case ir.Aggregate():
                for (start, _), item in zip(ir.parts_of(constant.type), constant.items, strict=True):
                    self._write(item, offset + start)
            case _:
                self._addresses[offset] = constant

    def _holds_address(self, start: int, size: int) -> bool:
        return bisect_left(self._offsets, start) != bisect_left(self._offsets, start + size)

    def is_zero(self, start: int, size: int) -> bool:
        return self._data.count(0, start, start + size) == size and not self._holds_address(start, size)

    def value(self, ctype: CType, offset: int = 0) -> Expression:
        """A part that fields and numbers cannot describe exactly is given as its bytes."""
        ctype = unqualified(ctype)
        if self.is_zero(offset, ctype.size):
            return build.zero(ctype)
        if offset in self._addresses and isinstance(ctype, AddressType | IntType) and ctype.size == 8:
            return self._address_of(self._addresses[offset])
        if isinstance(ctype, ArrayType):
            return self._array(ctype, offset)
        if isinstance(ctype, Record):
            return self._record(ctype, offset)
        data = self._bytes(ctype, offset).data
        if not isinstance(ctype, NumberType):
            return Literal(ctype, (), int.from_bytes(data, "little"))
        number = ctype.unpack(data)
        if isinstance(ctype, FloatType) and data != ctype.pack(number if number == number else float("nan")):
            return self._bytes(ctype, offset)
        return Literal(ctype, (), number)

    def _bytes(self, ctype: CType, offset: int) -> Text:
        if self._holds_address(offset, ctype.size):
            raise Untranslatable("an initialiser with an address where its type has no pointer")
        return Text(ctype, (), bytes(self._data[offset : offset + ctype.size]))

    def _array(self, ctype: ArrayType, offset: int) -> Expression:
        stride, count = ctype.element.size, ctype.length
        if ctype.element in (i8, u8):
            data = self._bytes(ctype, offset).data.rstrip(b"\0")
            if count > 4096 or (ctype.element is i8 and data.isascii() and data.decode().isprintable()):
                return Text(ctype, (), data)
        if not self._holds_address(offset, ctype.size):
            count = -(-len(self._data[offset : offset + ctype.size].rstrip(b"\0")) // stride)
        return Construct(ctype, tuple(self.value(ctype.element, offset + n * stride) for n in range(count)))

    def _record(self, record: Record, offset: int) -> Expression:
        fields = record.fields
        if record.has_overlap:
            fields = []
            for field in sorted(
                record.fields, key=lambda field: (-field.type.size, isinstance(field.type, ArrayType))
            ):
                if all(
                    field.end_bit <= other.bit_offset or other.end_bit <= field.bit_offset for other in fields
                ):
                    fields.append(field)
        bits = int.from_bytes(self._data[offset : offset + record.size], "little")
        covered = sum((1 << field.end_bit) - (1 << field.bit_offset) for field in fields)
        addresses = self._offsets[
            bisect_left(self._offsets, offset) : bisect_left(self._offsets, offset + record.size)
        ]
        if bits & ~covered or any(not covered >> (address - offset) * 8 & 1 for address in addresses):
            return self._bytes(record, offset)
        return Construct(record, tuple(self._field(field, offset, bits) for field in fields), tuple(fields))

    def _field(self, field: Field, offset: int, bits: int) -> Expression:
        if field.bit_width is None:
            return self.value(field.type, offset + field.offset)
        return build.literal(bits >> field.bit_offset & (1 << field.bit_width) - 1, unqualified(field.type))
