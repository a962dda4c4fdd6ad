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


def sign_letter(value: Value) -> str:
    return "s" if isinstance(value.element, IntType) and value.element.signed else "u"


def _bits(value: Value) -> int:
    return value.element.size * 8


def operator(code: Code, symbol: str, left: Operand, right: Operand) -> Value:
    x, y = alike(code, left, right)
    if isinstance(x.element, FloatType):
        return code.binary(_FLOAT[symbol], x, y)
    if symbol in ("<<", ">>"):
        shift = "shl" if symbol == "<<" else "ashr" if sign_letter(x) == "s" else "lshr"
        return code.binary(shift, x, code.binary("and", y, _bits(x) - 1))
    if symbol in _ORDER:
        return code.binary(f"icmp {sign_letter(x)}{_ORDER[symbol]}", x, y)
    return code.binary({"==": "icmp eq", "!=": "icmp ne", **_INTEGER}[symbol], x, y)


@Operation
def arithmetic(code: Code, name: str, flags: str, left: Operand, right: Operand) -> Value:
    """A float operation with other flags than `contract`."""
    return code.binary(f"f{name} {flags}", *alike(code, left, right))


def _extreme(name: str) -> Operation:
    def build(code: Code, left: Operand, right: Operand) -> Value:
        x, y = alike(code, left, right)
        return code.intrinsic(
            f"{name}num" if isinstance(x.element, FloatType) else sign_letter(x) + name, x, y
        )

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


def reinterpreted(code: Code, element: CType, x: Value) -> Value:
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
        return code.cast(f"{sign_letter(x)}itofp", x, element)
    return code.cast("fpext" if element is f64 else "fptrunc", x, element)


convert, bitcast = Operation(converted), Operation(reinterpreted)
