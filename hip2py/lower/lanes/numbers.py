"""Arithmetic and conversions with the device's rules, on scalars and on lanes alike."""

from collections.abc import Callable

from hip2py.lang.types import (
    INTEGERS,
    CType,
    FloatType,
    IntType,
    bf16,
    boolean,
    f16,
    f32,
    f64,
    i32,
    i64,
    u16,
    u32,
    u64,
)
from hip2py.lower.ir import ptr
from hip2py.lower.lanes.code import Code, Operation, Value, constant, constants, llvm_type

Operand = Value | float
_INTEGER = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}
_FLOAT = {"+": "fadd contract", "-": "fsub contract", "*": "fmul contract"}
_FLOAT |= {"==": "fcmp oeq", "!=": "fcmp une", "<": "fcmp olt", "<=": "fcmp ole"}
_ORDER = {"<": "lt", "<=": "le"}


def alike(code: Code, *operands: Operand) -> list[Value]:
    """Give literals their neighbours' type, and spread scalars if any operand has lanes."""
    values = [operand for operand in operands if isinstance(operand, Value)]
    element, width = values[0].element, max(value.width for value in values)
    return [code.spread(x, width) if isinstance(x, Value) else constant(element, x, width) for x in operands]


def _sign(value: Value) -> str:
    return "s" if isinstance(value.element, IntType) and value.element.signed else "u"


def _bits(value: Value) -> int:
    return value.element.size * 8


def operator(code: Code, symbol: str, left: Operand, right: Operand) -> Value:
    x, y = alike(code, left, right)
    if isinstance(x.element, FloatType):
        return code.binary(_FLOAT[symbol], x, y)
    if symbol in ("<<", ">>"):
        shift = "shl" if symbol == "<<" else "ashr" if _sign(x) == "s" else "lshr"
        return code.binary(shift, x, code.binary("and", y, _bits(x) - 1))
    if symbol in _ORDER:
        return code.binary(f"icmp {_sign(x)}{_ORDER[symbol]}", x, y)
    return code.binary({"==": "icmp eq", "!=": "icmp ne", **_INTEGER}[symbol], x, y)


@Operation
def arithmetic(code: Code, name: str, flags: str, left: Operand, right: Operand) -> Value:
    """A float operation with other flags than `contract`."""
    return code.binary(f"f{name} {flags}", *alike(code, left, right))


def _divide(code: Code, name: str, left: Operand, right: Operand) -> Value:
    x, y = alike(code, left, right)
    if isinstance(x.element, FloatType):
        return code.binary("fdiv", x, y)
    if not isinstance(right, Value) and right not in (0, -1):
        return code.binary(_sign(x) + name, x, y)
    if x.width and _bits(x) <= 32 and isinstance(right, Value) and not right.width:
        quotient = _divide_by_scalar(code, x, right)
        return (
            quotient
            if name == "div"
            else code.binary("sub", x, code.binary("mul", quotient, code.spread(_nonzero(code, right))))
        )
    # The CPU traps on a zero divisor and on the lowest value over -1. Both divide by 1 instead.
    assert isinstance(x.element, IntType)
    traps = code.binary("icmp eq", y, 0)
    if x.element.signed:
        overflows = code.binary(
            "and", code.binary("icmp eq", x, x.element.lowest), code.binary("icmp eq", y, -1)
        )
        traps = code.binary("or", traps, overflows)
    y = code.select(traps, constant(x.element, 1, x.width), y)
    if not x.width or _bits(x) > 64:
        return code.binary(_sign(x) + name, x, y)
    quotient = (
        code.helper(_divide_64, x, y, attributes="noinline memory(none)")
        if _bits(x) == 64
        else _divide_as_floats(code, x, y)
    )
    return quotient if name == "div" else code.binary("sub", x, code.binary("mul", quotient, y))


def _nonzero(code: Code, y: Value) -> Value:
    return code.select(code.binary("icmp eq", y, 0), constant(y.element, 1), y)


def _divide_by_scalar(code: Code, x: Value, y: Value) -> Value:
    """Half a unit keeps the product further from an integer than the reciprocal's error can reach."""
    real = code.cast(f"{_sign(x)}itofp", x, f64)
    half = constant(f64, 0.5, x.width)
    biased = code.binary("fadd", real, code.intrinsic("copysign", half, real) if _sign(x) == "s" else half)
    inverse = code.binary("fdiv", constant(f64, 1), code.cast(f"{_sign(y)}itofp", _nonzero(code, y), f64))
    quotient = code.cast(f"fpto{_sign(x)}i", code.binary("fmul", biased, code.spread(inverse)), x.element)
    # Only the lowest value over -1 is out of range.
    return code.like(quotient, f"freeze {quotient}")


def _divide_as_floats(code: Code, x: Value, y: Value) -> Value:
    """CPUs divide no integer vectors. A float with more digits than the operands gives the exact quotient."""
    real = f32 if _bits(x) <= 16 else f64
    quotient = code.binary("fdiv", *(code.cast(f"{_sign(x)}itofp", operand, real) for operand in (x, y)))
    return code.cast(f"fpto{_sign(x)}i", quotient, x.element)


def _divide_64(code: Code, x: Value, y: Value) -> Value:
    high = code.binary("lshr", code.binary("or", x, y), 31)
    is_small = code.binary("icmp eq", code.bits(code.binary("icmp ne", high, 0)), 0)
    code.return_if(
        is_small,
        lambda: code.resize(_divide_as_floats(code, code.resize(x, i32), code.resize(y, i32)), x.element),
    )
    return code.binary(f"{_sign(x)}div", x, y)


@Operation
def divide(code: Code, left: Operand, right: Operand) -> Value:
    return _divide(code, "div", left, right)


@Operation
def remainder(code: Code, left: Operand, right: Operand) -> Value:
    return _divide(code, "rem", left, right)


def _extreme(name: str) -> Operation:
    def build(code: Code, left: Operand, right: Operand) -> Value:
        x, y = alike(code, left, right)
        return code.intrinsic(f"{name}num" if isinstance(x.element, FloatType) else _sign(x) + name, x, y)

    return Operation(build)


def _intrinsic(name: str) -> Operation:
    return Operation(lambda code, *operands: code.intrinsic(name, *alike(code, *operands)))


def _bit_count(name: str, *flags: Value) -> Operation:
    return Operation(
        lambda code, x: code.resize(
            code.intrinsic(name, x, *flags)._replace(element=INTEGERS[_bits(x), False]), i32
        )
    )


minimum, maximum = _extreme("min"), _extreme("max")
sqrt, floor, ceil, trunc, fabs, copysign, fma = map(
    _intrinsic, ("sqrt", "floor", "ceil", "trunc", "fabs", "copysign", "fma")
)
rint, brev = _intrinsic("rint"), _intrinsic("bitreverse")
popc, clz, ctz = _bit_count("ctpop"), *(_bit_count(name, constant(boolean, 0)) for name in ("ctlz", "cttz"))


@Operation
def bswap(code: Code, x: Value) -> Value:
    return x if _bits(x) == 8 else code.intrinsic("bswap", x)


@Operation
def negate(code: Code, x: Value) -> Value:
    return code.like(x, f"fneg {x}")


@Operation
def select(code: Code, condition: Value, x: Value, y: Value) -> Value:
    width = max(condition.width, x.width, y.width)
    return code.select(condition, code.spread(x, width), code.spread(y, width))


@Operation
def spread(code: Code, x: Value) -> Value:
    return code.spread(x)


@Operation
def ramp(code: Code, first: Value, stride: int) -> Value:
    """`first` in lane 0, and `stride` more in each next lane."""
    steps = constants(
        i64 if first.element is ptr else first.element, (lane * stride for lane in range(code.width))
    )
    return (
        code.byte_offset(first, steps)
        if first.element is ptr
        else code.binary("add", code.spread(first), steps)
    )


@Operation
def from_bits(code: Code, element: CType, bits: int) -> Value:
    return code.cast("bitcast", constant(INTEGERS[element.size * 8, False], bits), element)


@Operation
def bitcast(code: Code, element: CType, x: Value) -> Value:
    return code.cast(
        "inttoptr" if element is ptr else "ptrtoint" if x.element is ptr else "bitcast", x, element
    )


@Operation
def offset(code: Code, address: Value, index: Value | int, scale: int = 1) -> Value:
    if isinstance(index, int):
        return code.byte_offset(address, i64.convert(index * scale))
    return code.byte_offset(address, code.binary("mul", code.resize(index, i64), scale))


def _half_type(x: Value) -> str:
    return llvm_type(f32, x.width).replace("float", "half")


def _f16_to_f32(code: Code, x: Value) -> Value:
    half = code.like(x, f"bitcast {x} to {_half_type(x)}")
    return code.emit(f32, x.width, f"fpext {_half_type(x)} {half.ref} to {llvm_type(f32, x.width)}")


def _f32_to_f16(code: Code, x: Value) -> Value:
    half = code.like(x, f"fptrunc {x} to {_half_type(x)}")
    return code.emit(f16, x.width, f"bitcast {_half_type(x)} {half.ref} to {llvm_type(f16, x.width)}")


def _bf16_to_f32(code: Code, x: Value) -> Value:
    return code.cast("bitcast", code.binary("shl", code.resize(x._replace(element=u16), u32), 16), f32)


def _f32_to_bf16(code: Code, x: Value) -> Value:
    bits = code.cast("bitcast", x, u32)
    tie = code.binary("add", code.binary("and", code.binary("lshr", bits, 16), 1), 0x7FFF)
    rounded = code.select(
        code.binary("fcmp uno", x, x), code.binary("or", bits, 0x400000), code.binary("add", bits, tie)
    )
    return code.resize(code.binary("lshr", rounded, 16), u16)._replace(element=bf16)


def _f64_to_odd_f32(code: Code, x: Value) -> Value:
    """Rounded to odd, so that rounding again to 16 bits gives what one rounding would."""
    bits, dropped = code.cast("bitcast", x, u64), (1 << 29) - 1
    sticky = code.binary("and", code.binary("add", code.binary("and", bits, dropped), dropped), 1 << 29)
    odd = code.binary("or", code.binary("and", bits, ~dropped), sticky)
    return code.cast("fptrunc", code.cast("bitcast", odd, f64), f32)


_WIDEN: dict[CType, Callable[[Code, Value], Value]] = {f16: _f16_to_f32, bf16: _bf16_to_f32}
_NARROW: dict[CType, Callable[[Code, Value], Value]] = {f16: _f32_to_f16, bf16: _f32_to_bf16}


def _to_integer(code: Code, x: Value, element: IntType) -> Value:
    """Saturates, and turns NaN into 0. LLVM's own intrinsic for this is scalar on x86."""
    assert isinstance(x.element, FloatType)
    if element.bits < 32:
        return code.resize(_to_integer(code, x, element.carrier), element)
    too_high = code.binary("fcmp oge", x, float(element.highest + 1))
    too_low = code.binary("fcmp ole", x, float(element.lowest))
    result = code.cast("fptosi" if element.signed else "fptoui", x, element)
    for condition, number in (
        (too_high, element.highest),
        (too_low, element.lowest),
        (code.binary("fcmp uno", x, x), 0),
    ):
        result = code.select(condition, constant(element, number, x.width), result)
    return result


def converted(code: Code, element: CType, x: Value) -> Value:
    if x.element in _WIDEN:
        x = _WIDEN[x.element](code, x)
    if element in _NARROW:
        return _NARROW[element](
            code, x if x.element is f32 else _f64_to_odd_f32(code, converted(code, f64, x))
        )
    if isinstance(element, IntType):
        return code.resize(x, element) if isinstance(x.element, IntType) else _to_integer(code, x, element)
    if isinstance(x.element, IntType):
        return code.cast(f"{_sign(x)}itofp", x, element)
    return code.cast("fpext" if element is f64 else "fptrunc", x, element)


convert = Operation(converted)
