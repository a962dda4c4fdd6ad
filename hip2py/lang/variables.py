"""Variables in device and shared memory, and the bytes that initialise them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from hip2py.errors import Hip2pyError, Location
from hip2py.lang.functions import Function
from hip2py.lang.records import Field, Record, RecordType
from hip2py.lang.types import AddressType, ArrayType, CType, NumberType, array_of, as_ctype, u64, unqualified

Space = Literal["device", "constant", "managed", "shared", "dynamic_shared", "extern", "host"]


class Variable:
    """`type` is that of the whole object; `is_array` is false where the name stands for a pointer to it."""

    def __init__(
        self,
        space: Space,
        element: object,
        shape: tuple[int, ...],
        align: int | None,
        init: object = None,
        symbol: str | None = None,
    ) -> None:
        self.space = space
        self.type = array_of(as_ctype(element), *shape)
        self.is_array = bool(shape)
        self.init = init
        self.symbol = symbol
        self.namespace: dict[str, Any] = sys._getframe(2).f_globals
        self.location: Location | None = None
        self._align = align
        self._name: str | None = None

    @property
    def align(self) -> int:
        return self._align or self.type.align

    @property
    def name(self) -> str:
        if self._name is None:
            self._name = next((name for name, value in self.namespace.items() if value is self), "variable")
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name

    def offset(self, count: int) -> Address:
        """The address `count` bytes into this variable, for an initialiser."""
        return Address(self, count)


class Address(NamedTuple):
    target: Variable | Function | bytes
    offset: int = 0


def shared(element: object, *shape: int, align: int | None = None) -> Any:
    return Variable("shared", element, shape, align)


def dynamic_shared(element: object, align: int | None = None) -> Any:
    return Variable("dynamic_shared", element, (), align)


def device_var(element: object, *shape: int, init: object = None, align: int | None = None) -> Any:
    return Variable("device", element, shape, align, init)


def constant_var(element: object, *shape: int, init: object = None, align: int | None = None) -> Any:
    return Variable("constant", element, shape, align, init)


def managed_var(element: object, *shape: int, init: object = None, align: int | None = None) -> Any:
    return Variable("managed", element, shape, align, init)


def extern_var(symbol: str, element: object, *shape: int) -> Any:
    """Declare a variable that another translation defines."""
    return Variable("extern", element, shape, None, symbol=symbol)


def text_bytes(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def write_value(memory: memoryview, ctype: CType, value: Any, locate: Callable[[Address], int]) -> None:
    """Write an initialiser into zeroed memory. `locate` gives the addresses that it mentions."""
    ctype = unqualified(ctype)
    if value is None:
        return
    if isinstance(value, Variable | Function):
        value = Address(value)
    elif callable(value):
        return write_value(memory, ctype, value(), locate)
    elif hasattr(value, "__array__"):
        value = value.tolist()
    if isinstance(value, str | bytes):
        value = Address(text_bytes(value)) if isinstance(ctype, AddressType) else text_bytes(value)

    if isinstance(value, Address) and ctype.size == 8:
        memory[:8] = u64.pack(locate(value))
    elif isinstance(value, bytes) and len(value) <= ctype.size:
        memory[: len(value)] = value
    elif isinstance(value, int | float) and isinstance(ctype, NumberType):
        memory[: ctype.size] = ctype.pack(value)
    elif isinstance(value, int) and isinstance(ctype, AddressType):
        memory[:8] = u64.pack(value)
    elif isinstance(value, list | tuple) and isinstance(ctype, ArrayType) and len(value) <= ctype.length:
        stride = ctype.element.size
        for index, item in enumerate(value):
            write_value(memory[index * stride :], ctype.element, item, locate)
    elif (
        isinstance(value, list | tuple) and isinstance(ctype, RecordType) and len(value) <= len(ctype.fields)
    ):
        for field, item in zip(ctype.fields.values(), value, strict=False):
            _write_field(memory, field, item, locate)
    elif isinstance(value, dict) and isinstance(ctype, RecordType) and value.keys() <= ctype.fields.keys():
        for name, item in value.items():
            _write_field(memory, ctype.fields[name], item, locate)
    elif isinstance(value, Record) and value.__ctype__ is ctype:
        write_value(memory, ctype, vars(value), locate)
    else:
        raise Hip2pyError(f"cannot initialise {ctype} with {value!r:.60}")


def _write_field(memory: memoryview, field: Field, value: Any, locate: Callable[[Address], int]) -> None:
    if field.bit_width is None:
        return write_value(memory[field.offset :], field.type, value, locate)
    span = memory[field.offset : (field.end_bit + 7) // 8]
    shifted = value % (1 << field.bit_width) << field.bit_offset % 8
    span[:] = (int.from_bytes(span, "little") | shifted).to_bytes(len(span), "little")
