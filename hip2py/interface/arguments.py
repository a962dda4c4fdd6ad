"""Checks Python's values against a kernel's parameters, and packs them."""

import operator
import struct
from collections.abc import Callable
from ctypes import addressof, c_char
from numbers import Integral, Real
from typing import Any

import numpy as np

from hip2py.errors import Hip2pyError
from hip2py.interface.dtypes import dtype, only_scalar
from hip2py.lang.functions import Function
from hip2py.lang.records import Record, RecordType
from hip2py.lang.types import (
    AddressType,
    ArrayType,
    CType,
    FloatType,
    IntType,
    PointerType,
    boolean,
    round_up,
    u64,
    unqualified,
    void,
)
from hip2py.lang.variables import write_value

_pack_address = struct.Struct("<Q").pack
_pack_extent = struct.Struct("<QQ").pack
_view: Callable[[Any], Any] = (c_char * 0).from_buffer

# Gives an array's address and its size in bytes.
Locate = Callable[[Any], tuple[int, int]]


def accepted_dtypes(element: CType) -> tuple[np.dtype[Any], ...]:
    """Empty where any will do."""
    if element is void:
        return ()
    exact = dtype(element)
    scalar = only_scalar(exact)
    accepted: list[Any] = [exact.base] if scalar is None else [exact.base, scalar]
    if exact.base in ("i1", "u1"):  # C uses char for text and for bytes alike.
        accepted += ["i1", "u1", "S1"]
    if scalar is not None and scalar.char in "fd" and exact.itemsize == 2 * scalar.itemsize:
        accepted.append(f"c{exact.itemsize}")
    return tuple(dict.fromkeys(map(np.dtype, accepted)))


def host_array(element: CType) -> Locate:
    accepted = accepted_dtypes(element)
    align = 1 if element is void else min(element.align, 8)

    def locate(array: Any) -> tuple[int, int]:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"expected a NumPy array, not {type(array).__name__}")
        if array.dtype not in accepted and (accepted or array.dtype.hasobject):
            raise TypeError(
                f"expected an array of {accepted[0] if accepted else 'numbers'}, not of {array.dtype}"
            )
        try:
            address = addressof(_view(array))
        except (TypeError, ValueError):
            flags = array.flags
            if not flags.writeable:
                raise ValueError("the array is read-only; pass a copy") from None
            if not flags.c_contiguous:
                raise ValueError(
                    "the array is not contiguous; pass numpy.ascontiguousarray(...) of it"
                ) from None
            # Python's buffers cannot describe a dtype whose fields overlap.
            address = array.ctypes.data
        if address % align and not array.flags.aligned:
            raise ValueError("the array is not aligned; pass a copy")
        return address, array.nbytes

    return locate


def _integer(ctype: IntType, value: Any) -> int:
    number = operator.index(bool(value) if isinstance(value, np.bool_) else value)
    if not ctype.lowest <= number <= ctype.highest:
        raise OverflowError(f"{number} does not fit in {'a bool' if ctype is boolean else ctype}")
    return number


def _real(value: Any) -> float:
    if type(value) is not float and not isinstance(value, Real):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    return float(value)


def _initialiser(ctype: CType, value: Any) -> object:
    """A struct or a part of one as `write_value` takes it, checked as strictly as an argument of that type."""
    ctype = unqualified(ctype)
    if isinstance(ctype, IntType):
        return _integer(ctype, value)
    if isinstance(ctype, FloatType):
        return _real(value)
    if isinstance(ctype, AddressType):
        if not isinstance(value, Integral | None):
            raise TypeError("a pointer field takes an address, such as array.ctypes.data")
        return value and _integer(u64, value)
    if isinstance(ctype, ArrayType):
        return (
            value if isinstance(value, str | bytes) else [_initialiser(ctype.element, item) for item in value]
        )
    assert isinstance(ctype, RecordType)
    if isinstance(value, np.generic | np.ndarray):
        if value.nbytes == ctype.size and value.dtype in accepted_dtypes(ctype):
            return value.tobytes()
    elif isinstance(value, tuple | list) and len(value) <= len(ctype.fields):
        return _fields(ctype, dict(zip(ctype.fields, value, strict=False)))
    elif isinstance(value, Record) and value.__ctype__ is ctype:
        return _fields(ctype, vars(value))
    raise TypeError(
        f"expected a tuple ({', '.join(ctype.fields)}) or one element of a {ctype} array, not {value!r:.60}"
    )


def _fields(ctype: RecordType, values: dict[str, Any]) -> dict[str, object]:
    return {name: _initialiser(ctype.fields[name].type, value) for name, value in values.items()}


def _packer(ctype: CType) -> Callable[[Any], bytes]:
    size = ctype.size
    if isinstance(ctype, IntType):
        return lambda value: _integer(ctype, value).to_bytes(size, "little", signed=ctype.signed)
    if isinstance(ctype, FloatType):
        return lambda value: ctype.pack(_real(value))

    def pack(value: Any) -> bytes:
        data = bytearray(size)
        write_value(memoryview(data), ctype, _initialiser(ctype, value), lambda address: 0)
        return bytes(data)

    return pack


class Packer:
    def __init__(self, kernel: Function, locator: Callable[[CType], Locate] = host_array) -> None:
        self._kernel = kernel
        offsets, size = kernel.argument_layout
        # For each parameter: whether it is a pointer, what converts it, and the padding after it.
        self._steps: list[tuple[bool, Callable[[Any], Any], bytes]] = []
        ends = [*offsets[1:], round_up(size, 8)]
        for declared, offset, end in zip(kernel.signature.parameters.values(), offsets, ends, strict=False):
            ctype, padding = unqualified(declared), bytes(end - offset - declared.size)
            if isinstance(ctype, PointerType):
                self._steps.append((True, locator(unqualified(ctype.target)), padding))
            else:
                self._steps.append((False, _packer(ctype), padding))

    def pack(self, values: tuple[Any, ...]) -> tuple[bytes, bytes, int]:
        """The arguments, the start and size of each array, and the size of the largest."""
        if len(values) != len(self._steps):
            names = list(self._kernel.signature.parameters)
            missing = f"; {names[len(values)]} is missing" if len(values) < len(names) else ""
            raise TypeError(
                f"{self._kernel.name} takes ({', '.join(names)}), but got {len(values)} arguments{missing}"
            )
        packed = extents = b""
        largest = index = 0
        try:
            for is_pointer, convert, padding in self._steps:
                value = values[index]
                if is_pointer:
                    address, size = (0, 0) if value is None else convert(value)
                    packed += _pack_address(address) + padding
                    extents += _pack_extent(address, size)
                    largest = size if size > largest else largest
                else:
                    packed += convert(value) + padding
                index += 1
        except (TypeError, ValueError, OverflowError, Hip2pyError) as error:
            where = f"argument {list(self._kernel.signature.parameters)[index]} of {self._kernel.name}"
            if isinstance(error, Hip2pyError):
                raise TypeError(f"{where}: {error.message}") from None
            raise type(error)(f"{where}: {error}") from None
        return packed, extents, largest
