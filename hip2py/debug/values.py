"""A kernel's memory as Python objects that pdb's expressions can read and assign."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

from hip2py.lang.records import Field, RecordType
from hip2py.lang.types import (
    AddressType,
    ArrayType,
    CType,
    IntType,
    NumberType,
    PointerType,
    boolean,
    u64,
    unqualified,
)

_MOST_SHOWN = 64


@cache
def _memory() -> int:
    """Through this file a stray address is an error, not a crash."""
    return os.open("/proc/self/mem", os.O_RDWR)


def _bytes_at(address: int, size: int) -> bytes:
    try:
        return os.pread(_memory(), size, address)
    except (OSError, OverflowError):
        raise ValueError(f"there is no memory at {address:#x}") from None


def read(ctype: CType, address: int) -> Any:
    ctype = unqualified(ctype)
    if isinstance(ctype, RecordType):
        return Record(ctype, address)
    if isinstance(ctype, ArrayType):
        return Array(ctype.element, address, ctype.length)
    number = (ctype if isinstance(ctype, NumberType) else u64).unpack(_bytes_at(address, ctype.size))
    if isinstance(ctype, PointerType):
        return Pointer(ctype.target, int(number)) if number else None
    return bool(number) if ctype is boolean else number


def write(ctype: CType, address: int, value: Any) -> None:
    ctype = unqualified(ctype)
    if isinstance(ctype, NumberType) and isinstance(value, int | float):
        data = ctype.pack(value)
    elif isinstance(ctype, AddressType) and isinstance(value, Pointer | None):
        data = u64.pack(0 if value is None else value._address)
    else:
        raise TypeError(f"cannot assign {value!r:.60} to {ctype}")
    _bytes_at(address, len(data))
    os.pwrite(_memory(), data, address)


class Pointer:
    _target: CType
    _address: int

    def __init__(self, target: CType, address: int) -> None:
        vars(self).update(_target=target, _address=address)

    def _element(self, index: int) -> int:
        return self._address + index * self._target.size

    def _span(self, span: slice) -> range:
        if span.stop is None:
            raise IndexError("a pointer has no end; write it, as in p[0:8]")
        return range(span.start or 0, span.stop, span.step or 1)

    def __getitem__(self, index: int | slice | tuple[int, ...]) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in self._span(index)]
        if isinstance(index, tuple):
            return self[index[0]][index[1:]] if len(index) > 1 else self[index[0]]
        return read(self._target, self._element(index))

    def __setitem__(self, index: int | tuple[int, ...], value: object) -> None:
        if isinstance(index, int):
            write(self._target, self._element(index), value)
        else:
            (self[index[:-1]] if len(index) > 1 else self)[index[-1]] = value

    def __iter__(self) -> Any:
        return iter(self[:])

    def __getattr__(self, name: str) -> Any:
        return getattr(self[0], name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self[0], name, value)

    def __add__(self, count: int) -> Pointer:
        return Pointer(self._target, self._address + count * self._target.size)

    def __sub__(self, other: Pointer | int) -> Pointer | int:
        if isinstance(other, Pointer):
            return (self._address - other._address) // self._target.size
        return self + -other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and self._address == other._address

    def __repr__(self) -> str:
        return f"Ptr[{self._target}]({self._address:#x})"


class Array(Pointer):
    _length: int

    def __init__(self, element: CType, address: int, length: int) -> None:
        vars(self).update(_target=element, _address=address, _length=length)

    def _element(self, index: int) -> int:
        if not 0 <= index < self._length:
            raise IndexError(f"index {index} is outside an array of {self._length}")
        return super()._element(index)

    def _span(self, span: slice) -> range:
        return range(self._length)[span]

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"[{', '.join([*map(repr, self[:_MOST_SHOWN]), *['...'] * (self._length > _MOST_SHOWN)])}]"


class Record:
    _type: RecordType
    _address: int

    def __init__(self, ctype: RecordType, address: int) -> None:
        vars(self).update(_type=ctype, _address=address)

    def _field(self, name: str) -> Field:
        if name not in self._type.fields:
            raise AttributeError(f"{self._type} has no field {name}")
        return self._type.fields[name]

    def __getattr__(self, name: str) -> Any:
        field = self._field(name)
        if field.bit_width is None:
            return read(field.type, self._address + field.offset)
        bits = (
            int.from_bytes(_bytes_at(self._address, (field.end_bit + 7) // 8), "little") >> field.bit_offset
        )
        signed = getattr(unqualified(field.type), "signed", False)
        return IntType(name, field.bit_width, signed).convert(bits % (1 << field.bit_width))

    def __setattr__(self, name: str, value: object) -> None:
        field = self._field(name)
        if field.bit_width is not None:
            raise TypeError("the debugger cannot assign to a bit field")
        write(field.type, self._address + field.offset, value)

    def __repr__(self) -> str:
        return f"{self._type}({', '.join(f'{name}={getattr(self, name)!r}' for name in self._type.fields)})"
