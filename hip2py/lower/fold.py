"""What is known of an op before it runs: its constant value, its range, and how it follows its operands."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from hip2py.lang.types import CType, FloatType, IntType, NumberType
from hip2py.lower.ir import Op, const


def _quotient(x: int, y: int) -> int:
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


_ANY_NUMBER: dict[str, Callable[..., Any]] = {
    name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "eq", "ne", "lt", "le")
}
_INTEGER: dict[str, Callable[..., Any]] = {
    **_ANY_NUMBER,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "min": min,
    "max": max,
    "div": _quotient,
    "rem": lambda x, y: x - _quotient(x, y) * y,
}
# One f64 operation, rounded again to a narrower float, is rounded correctly.
_FLOAT: dict[str, Callable[..., Any]] = {**_ANY_NUMBER, "div": operator.truediv, "fabs": abs}


def constant_value(name: str, ctype: CType, args: Sequence[Op]) -> Op | None:
    """The result of an op whose operands are all constants, where Python can compute it exactly."""
    values = [arg.attr for arg in args]
    source = args[0].type
    if name == "convert":
        return const(ctype, values[0])
    if name == "bitcast":
        if not isinstance(source, NumberType) or not isinstance(ctype, NumberType):
            return const(ctype, values[0])
        value = ctype.unpack(source.pack(values[0]))
        # Python does not keep a NaN's payload.
        return const(ctype, value) if value == value else None
    if name in ("div", "rem") and values[1] == 0:
        return None
    if name in ("shl", "shr") and isinstance(ctype, IntType):
        count = values[1] % ctype.bits
        return const(ctype, values[0] << count if name == "shl" else values[0] >> count)
    compute = (_FLOAT if isinstance(source, FloatType) else _INTEGER).get(name)
    return const(ctype, compute(*values)) if compute else None


def limit_of(name: str, ctype: IntType, args: Sequence[Op]) -> int | None:
    """A number that the result lies between 0 and, if its operands show one below the type's own."""
    limit = _unchecked_limit(name, ctype, args)
    return limit if limit is not None and limit <= ctype.highest else None


def _highest(op: Op) -> int | None:
    unsigned = isinstance(op.type, IntType) and not op.type.signed
    return op.type.highest if op.limit is None and unsigned else op.limit  # type: ignore[attr-defined]


def _unchecked_limit(name: str, ctype: IntType, args: Sequence[Op]) -> int | None:
    if name in ("convert", "bitcast"):
        return _highest(args[0])
    if name in ("popc", "clz", "ctz"):
        return args[0].type.size * 8
    if len(args) < 2:
        return None
    x, y = _highest(args[-2]), _highest(args[-1])
    constant: int | None = y if args[-1].name == "const" else None
    if name == "and":
        return min((limit for limit in (x, y) if limit is not None), default=None)
    if x is None or y is None:
        return None
    if name == "add":
        return x + y
    if name == "mul":
        return x * y
    if name in ("or", "xor"):
        return (1 << max(x, y).bit_length()) - 1
    if name in ("select", "max"):
        return max(x, y)
    if name == "min":
        return min(x, y)
    if name == "shr":
        return x >> (constant or 0) % ctype.bits
    if name == "div":
        return x // (constant or 1)
    if name == "rem":
        return min(x, constant - 1) if constant else x
    return None


def linear_change(op: Op, x: int, y: int) -> int | None:
    """How much a sum, a multiple or an address changes when its operands do, by x and by y."""
    if op.name in ("add", "sub"):
        return x + y if op.name == "add" else x - y
    if op.name == "mul" and op.args[1].name == "const":
        return x * int(op.args[1].attr)
    return x + y * int(op.attr) if op.name == "offset" else None
