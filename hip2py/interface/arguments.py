"""Checks Python's values against a kernel's parameters, and packs them."""

import operator
import struct
from collections.abc import Callable
from ctypes import addressof, c_char
from numbers import Real
from typing import Any

import numpy as np

from hip2py.errors import Hip2pyError
from hip2py.interface.dtypes import dtype, only_scalar
from hip2py.lang.functions import Function
from hip2py.lang.records import Record
from hip2py.lang.types import CType, FloatType, IntType, PointerType, boolean, round_up, unqualified, void
from hip2py.lang.variables import Address, write_value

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
    # C uses char for text and for bytes alike.
    others = ("i1", "u1", "S1") if exact.base in ("i1", "u1") else () if scalar is None else (scalar,)
    return tuple(dict.fromkeys(map(np.dtype, (exact.base, *others))))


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


def _no_addresses(address: Address) -> int:
    raise TypeError("a pointer field takes an address, such as array.ctypes.data")


def _packer(ctype: CType) -> Callable[[Any], bytes]:
    def pack_integer(value: Any) -> bytes:
        assert isinstance(ctype, IntType)
        number = operator.index(bool(value) if isinstance(value, np.bool_) else value)
        if not ctype.lowest <= number <= ctype.highest:
            raise OverflowError(f"{number} does not fit in {'a bool' if ctype is boolean else ctype}")
        return number.to_bytes(size, "little", signed=ctype.signed)

    def pack_float(value: Any) -> bytes:
        assert isinstance(ctype, FloatType)
        if type(value) is not float and not isinstance(value, Real):
            raise TypeError(f"expected a number, not {type(value).__name__}")
        return ctype.pack(float(value))

    def pack_struct(value: Any) -> bytes:
        if isinstance(value, Record | tuple):
            data = bytearray(size)
            write_value(memoryview(data), ctype, value, _no_addresses)
            return bytes(data)
        is_one = isinstance(value, np.generic | np.ndarray) and value.nbytes == size
        if not is_one or value.dtype not in accepted_dtypes(ctype):
            raise TypeError(f"expected a tuple or one element of dtype {dtype(ctype)}, not {value!r:.60}")
        return bytes(value.tobytes())

    size = ctype.size
    return (
        pack_integer
        if isinstance(ctype, IntType)
        else pack_float
        if isinstance(ctype, FloatType)
        else pack_struct
    )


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
