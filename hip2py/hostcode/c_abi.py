"""How x86-64's C ABI passes structs and small integers to the functions of a library."""

from collections.abc import Iterator
from typing import NamedTuple

from hip2py.lang.records import RecordType
from hip2py.lang.types import ArrayType, CType, FloatType, IntType, unqualified, void
from hip2py.lower.copies import is_aggregate, machine_type
from hip2py.lower.ir import ptr

_INTEGER_REGISTERS, _FLOAT_REGISTERS = 6, 8
_FLOAT_NAMES = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "f80": "x86_fp80"}


def llvm_type(ctype: CType) -> str:
    ctype = machine_type(ctype)
    if isinstance(ctype, IntType):
        return f"i{ctype.bits}"
    return "ptr" if ctype is ptr else "void" if ctype is void else _FLOAT_NAMES[ctype.name]


def extension(ctype: CType) -> str:
    if isinstance(ctype, IntType) and ctype.bits < 32:
        return "signext" if ctype.signed else "zeroext"
    return ""


def register_types(ctype: CType) -> list[str] | None:
    """The type of the register for each eight bytes of a struct, or None if it travels in memory."""
    if ctype.size > 16 or getattr(ctype, "pinned", False):
        return None
    integers = {offset // 8 for offset in _integer_bytes(ctype, 0)}
    return ["i64" if word in integers else "double" for word in range(-(-ctype.size // 8))]


def _integer_bytes(ctype: CType, start: int) -> Iterator[int]:
    """Those that hold anything but floats and padding."""
    ctype = unqualified(ctype)
    if isinstance(ctype, ArrayType):
        for index in range(ctype.length):
            yield from _integer_bytes(ctype.element, start + index * ctype.element.size)
    elif isinstance(ctype, RecordType) and ctype.fields:
        for field in ctype.fields.values():
            yield from (
                [start + field.offset]
                if field.bit_width
                else _integer_bytes(field.type, start + field.offset)
            )
    elif not isinstance(ctype, FloatType):
        yield from range(start, start + ctype.size)


class Passing(NamedTuple):
    type: CType
    registers: list[str] | None = None  # for a struct that travels in them

    @property
    def is_in_memory(self) -> bool:
        return is_aggregate(self.type) and self.registers is None


def classify(parameters: list[CType], result: CType) -> tuple[list[Passing], Passing]:
    returned = Passing(result, register_types(result) if is_aggregate(result) else None)
    integers, floats = _INTEGER_REGISTERS - returned.is_in_memory, _FLOAT_REGISTERS
    passed = []
    for ctype in map(unqualified, parameters):
        registers = (
            register_types(ctype)
            if is_aggregate(ctype)
            else ["double" if isinstance(ctype, FloatType) else "i64"]
        )
        if registers and registers.count("i64") <= integers and registers.count("double") <= floats:
            integers, floats = integers - registers.count("i64"), floats - registers.count("double")
        else:
            registers = None
        passed.append(Passing(ctype, registers if is_aggregate(ctype) else None))
    return passed, returned
