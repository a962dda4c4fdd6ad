"""How x86-64's C ABI passes structs and small integers to the functions of a library."""

from collections.abc import Iterator
from typing import NamedTuple

from hip2py.lang.host import f80
from hip2py.lang.records import RecordType
from hip2py.lang.types import ArrayType, CType, FloatType, IntType, array_of, u8, unqualified, void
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


def _register_types(ctype: CType) -> list[str] | None:
    """The type of the register for each eight bytes of a value, or None if it travels in memory."""
    if ctype.size > 16 or getattr(ctype, "pinned", False):
        return None
    scalars = list(_scalars(ctype, 0))
    if any(scalar is f80 for _, scalar in scalars):
        return None
    integers = {
        (offset + byte) // 8
        for offset, scalar in scalars
        if not isinstance(scalar, FloatType)
        for byte in range(scalar.size)
    }
    return ["i64" if word in integers else "double" for word in range(-(-ctype.size // 8))]


def _result_registers(ctype: CType) -> list[str] | None:
    """A struct of one long double returns on the x87's stack; so does a complex one, which is an array."""
    if ctype is array_of(f80, 2) or (ctype.size == 16 and list(_scalars(ctype, 0)) == [(0, f80)]):
        return ["x86_fp80"] * (ctype.size // 16)
    return _register_types(ctype)


def _scalars(ctype: CType, start: int) -> Iterator[tuple[int, CType]]:
    """Each with its offset. A bit field counts as its first byte."""
    ctype = unqualified(ctype)
    if isinstance(ctype, ArrayType):
        for index in range(ctype.length):
            yield from _scalars(ctype.element, start + index * ctype.element.size)
    elif isinstance(ctype, RecordType) and ctype.fields:
        for field in ctype.fields.values():
            yield from _scalars(u8 if field.bit_width else field.type, start + field.offset)
    else:
        yield start, ctype


class Passing(NamedTuple):
    type: CType
    registers: list[str] | None = None  # for a struct that travels in them

    @property
    def is_in_memory(self) -> bool:
        return is_aggregate(self.type) and self.registers is None


def classify(parameters: list[CType], result: CType) -> tuple[list[Passing], Passing]:
    returned = Passing(result, _result_registers(result) if is_aggregate(result) else None)
    integers, floats = _INTEGER_REGISTERS - returned.is_in_memory, _FLOAT_REGISTERS
    passed = []
    for ctype in map(unqualified, parameters):
        registers = _register_types(ctype)
        if registers and registers.count("i64") <= integers and registers.count("double") <= floats:
            integers, floats = integers - registers.count("i64"), floats - registers.count("double")
        else:
            registers = None
        passed.append(Passing(ctype, registers if is_aggregate(ctype) else None))
    return passed, returned
