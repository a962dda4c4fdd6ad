"""Reads and writes, from Python, the records that compiled code uses."""

import ctypes
from typing import Any

from hip2py.lang.records import RecordType, Struct
from hip2py.lang.types import ArrayType, CType, NumberType, u64


def memory_at(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * size).from_address(address)).cast("B")


def _value(ctype: CType, address: int) -> Any:
    if isinstance(ctype, RecordType):
        return View(ctype.cls, address)
    if isinstance(ctype, ArrayType):
        return tuple(_value(ctype.element, address + i * ctype.element.size) for i in range(ctype.length))
    return (ctype if isinstance(ctype, NumberType) else u64).unpack(bytes(memory_at(address, ctype.size)))


class View:
    """The record at an address. Pointers read as numbers."""

    address: int
    _record: RecordType

    def __init__(self, record: type[Struct], address: int) -> None:
        vars(self).update(_record=record.__ctype__, address=address)

    def __getattr__(self, name: str) -> Any:
        field = self._record.fields[name]
        return _value(field.type, self.address + field.offset)

    def __setattr__(self, name: str, value: int) -> None:
        field = self._record.fields[name]
        data = (field.type if isinstance(field.type, NumberType) else u64).pack(value)
        memory_at(self.address + field.offset, len(data))[:] = data
