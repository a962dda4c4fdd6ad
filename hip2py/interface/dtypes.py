"""C's types as NumPy's."""

from functools import cache
from typing import Any

import numpy as np

from hip2py.lang.records import RecordType
from hip2py.lang.types import (
    AddressType,
    ArrayType,
    CType,
    FloatType,
    IntType,
    as_ctype,
    bf16,
    boolean,
    unqualified,
)


def dtype(ctype: object) -> np.dtype[Any]:
    """The dtype with the layout of a kernel-language type. Bit fields are left as padding."""
    return _dtype(unqualified(as_ctype(ctype)))


@cache
def _dtype(ctype: CType) -> np.dtype[Any]:
    if isinstance(ctype, RecordType):
        fields = [field for field in ctype.fields.values() if field.bit_width is None]
        layout: Any = {
            "names": [field.name for field in fields],
            "formats": [dtype(field.type) for field in fields],
            "offsets": [field.offset for field in fields],
            "itemsize": ctype.size,
        }
        record: np.dtype[Any] = np.dtype(layout)
        return record
    if isinstance(ctype, ArrayType):
        element = dtype(ctype.element)
        return np.dtype((element.base, (ctype.length, *element.shape)))
    if ctype is boolean:
        return np.dtype(bool)
    if ctype.size > 8:
        return np.dtype(f"V{ctype.size}")
    if ctype is bf16 or isinstance(ctype, AddressType):
        return np.dtype(f"u{ctype.size}")
    if isinstance(ctype, FloatType):
        return np.dtype(f"f{ctype.size}")
    if isinstance(ctype, IntType):
        return np.dtype(f"{'i' if ctype.signed else 'u'}{ctype.size}")
    raise TypeError(f"NumPy has no dtype for {ctype}")


def only_scalar(kind: np.dtype[Any]) -> np.dtype[Any] | None:
    """The one scalar dtype that fills this one, as float32 does float4, if there is one."""
    if kind.base.fields is None:
        return kind.base
    parts = [field[0] for field in kind.base.fields.values()]
    scalars = set(map(only_scalar, parts))
    is_full = sum(part.itemsize for part in parts) >= kind.base.itemsize
    return scalars.pop() if len(scalars) == 1 and is_full else None
