"""Structs, unions and enums, with C's layout."""

from __future__ import annotations

import sys
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from hip2py.errors import Hip2pyError
from hip2py.lang.types import CType, IntType, as_ctype, i32, round_up


class Placement(NamedTuple):
    bit_offset: int | None
    bit_width: int | None


def at(offset: int) -> Any:
    """Put a field at this byte offset."""
    return Placement(offset * 8, None)


def bits(width: int, at: int | None = None) -> Any:
    """Make a field a bit field, at this offset in bits or else where C would put it."""
    return Placement(at, width)


class Field(NamedTuple):
    name: str
    type: CType
    bit_offset: int
    bit_width: int | None

    @property
    def offset(self) -> int:
        return self.bit_offset // 8

    @property
    def end_bit(self) -> int:
        return self.bit_offset + (self.type.size * 8 if self.bit_width is None else self.bit_width)


def natural_offset(start_bit: int, ctype: CType, width: int | None) -> int:
    """The bit at which C puts a field, or a bit field of this width, when `start_bit` is the first free one."""
    unit = ctype.align * 8
    fits = width is not None and start_bit % unit + width <= unit
    return start_bit if fits else round_up(start_bit, unit)


def evaluate_annotation(annotation: object, namespace: dict[str, Any]) -> CType:
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, namespace)
        except NameError as error:
            raise Hip2pyError(f"in the annotation {annotation}: {error}") from None
    return as_ctype(annotation)


class RecordType(CType):
    """The layout is found on first use, so a field may point to a struct defined later."""

    def __init__(
        self, cls: type, namespace: dict[str, Any], size: int | None, align: int | None, pinned: bool
    ) -> None:
        self.cls = cls
        self.pinned = pinned  # It may point into itself, so a call builds it where it is assigned.
        self.overloads: list[Any] = [item for item in vars(cls).values() if getattr(item, "overloads", "")]
        self.name = cls.__name__
        self.is_union = issubclass(cls, Union)
        self.base: RecordType | None = getattr(cls.__bases__[0], "__ctype__", None)
        self._namespace = namespace
        self._size = size
        self._align = align

    @cached_property
    def fields(self) -> dict[str, Field]:
        try:
            return self._lay_out()
        except Hip2pyError as error:
            raise Hip2pyError(f"in {self.name}: {error.message}") from None

    def _lay_out(self) -> dict[str, Field]:
        fields = dict(self.base.fields) if self.base else {}
        end = self.base.size * 8 if self.base and fields else 0
        for name, annotation in self.cls.__annotations__.items():
            ctype = evaluate_annotation(annotation, self._namespace)
            if ctype is self:
                raise Hip2pyError(f"a struct cannot contain itself; use Ptr[{self.name}]")
            offset, width = self._placement(name)
            if offset is None:
                offset = natural_offset(0 if self.is_union else end, ctype, width)
            fields[name] = Field(name, ctype, offset, width)
            end = fields[name].end_bit
        return fields

    def _placement(self, name: str) -> Placement:
        placement = vars(self.cls).get(name, Placement(None, None))
        if not isinstance(placement, Placement):
            raise Hip2pyError(f"the field {self.name}.{name} may be set only to at(...) or bits(...)")
        return placement

    @cached_property
    def align(self) -> int:
        return self._align or max((field.type.align for field in self.fields.values()), default=1)

    @cached_property
    def size(self) -> int:
        if self._size is not None:
            return self._size
        end = max((field.end_bit for field in self.fields.values()), default=8)
        return round_up(end, self.align * 8) // 8

    def derives_from(self, other: CType) -> bool:
        return isinstance(other, RecordType) and issubclass(self.cls, other.cls)


class Record:
    """Outside a kernel, an instance holds the field values of an initialiser or an argument."""

    __ctype__: ClassVar[RecordType]

    def __init_subclass__(
        cls, size: int | None = None, align: int | None = None, pinned: bool = False
    ) -> None:
        if cls.__bases__ != (Record,):
            cls.__ctype__ = RecordType(cls, sys._getframe(1).f_globals, size, align, pinned)

    def __init__(self, /, *values: object, **named: object) -> None:
        fields = self.__ctype__.fields
        if len(values) > len(fields) or not named.keys() <= fields.keys():
            raise TypeError(f"the fields of {type(self).__name__} are {', '.join(fields)}")
        vars(self).update(zip(fields, values, strict=False), **named)


class Struct(Record):
    pass


class Union(Record):
    pass


class Enum:
    __ctype__: ClassVar[IntType]

    def __init_subclass__(cls, base: object = i32) -> None:
        integer = as_ctype(base)
        if not isinstance(integer, IntType):
            raise Hip2pyError(f"the base of the enum {cls.__name__} must be an integer type")
        cls.__ctype__ = integer
        for name, value in list(vars(cls).items()):
            if isinstance(value, int) and not name.startswith("__"):
                setattr(cls, name, integer(value))
