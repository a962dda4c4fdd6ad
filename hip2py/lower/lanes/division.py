"""Division. CPUs divide no integer vectors, so lanes go through floats."""

from hip2py.lang.types import FloatType, IntType, f32, f64, i32, u64
from hip2py.lower.lanes.code import Code, Operation, Value, constant
from hip2py.lower.lanes.numbers import Operand, alike, sign_letter


def _divide(code: Code, name: str, left: Operand, right: Operand) -> Value:
    x, y = alike(code, left, right)
    if isinstance(x.element, FloatType):
        return code.binary("fdiv", x, y)
    assert isinstance(x.element, IntType)
    bits = x.element.bits
    # LLVM multiplies by a constant's reciprocal, but one lane at a time if lanes have 64 bits.
    by_floats = bits == 64 and x.width >= 8 and code.target.vector_bits == 512
    if not isinstance(right, Value) and right not in (0, -1):
        if not by_floats or abs(int(right)).bit_count() == 1:
            return code.binary(sign_letter(x) + name, x, y)
        right = constant(x.element, right)
    if not x.width or bits > 64:
        return code.binary(sign_letter(x) + name, x, _without_traps(code, x, y))
    # Dividing by 0 divides by 1 instead.
    divisor = right if isinstance(right, Value) else y
    divisor = code.select(code.binary("icmp eq", divisor, 0), constant(y.element, 1, divisor.width), divisor)
    if by_floats:
        quotient = _in_two_steps(code, x, divisor)
    elif bits == 64:
        quotient = code.helper(
            _small_or_by_lanes, x, code.spread(divisor), attributes="noinline memory(none)"
        )
    else:
        quotient = _as_floats(code, x, divisor) if divisor.width else _by_reciprocal(code, x, divisor)
    # Only the lowest value over -1 is out of range.
    quotient = code.like(quotient, f"freeze {quotient}")
    return (
        quotient
        if name == "div"
        else code.binary("sub", x, code.binary("mul", quotient, code.spread(divisor)))
    )


def _without_traps(code: Code, x: Value, y: Value) -> Value:
    """The CPU traps on a zero divisor and on the lowest value over -1. Both divide by 1 instead."""
    assert isinstance(x.element, IntType)
    traps = code.binary("icmp eq", y, 0)
    if x.element.signed:
        overflows = code.binary(
            "and", code.binary("icmp eq", x, x.element.lowest), code.binary("icmp eq", y, -1)
        )
        traps = code.binary("or", traps, overflows)
    return code.select(traps, constant(x.element, 1, x.width), y)


def _by_reciprocal(code: Code, x: Value, y: Value) -> Value:
    """Half a unit keeps the product further from an integer than the reciprocal's error can reach."""
    sign = sign_letter(x)
    real, half = code.cast(f"{sign}itofp", x, f64), constant(f64, 0.5, x.width)
    biased = code.binary("fadd", real, code.intrinsic("copysign", half, real) if sign == "s" else half)
    inverse = code.binary("fdiv", constant(f64, 1), code.cast(f"{sign}itofp", y, f64))
    return code.cast(f"fpto{sign}i", code.binary("fmul", biased, code.spread(inverse)), x.element)


def _as_floats(code: Code, x: Value, y: Value) -> Value:
    """A float with more digits than the operands gives the exact quotient."""
    real, sign = f32 if x.element.size <= 2 else f64, sign_letter(x)
    quotient = code.binary("fdiv", *(code.cast(f"{sign}itofp", operand, real) for operand in (x, y)))
    return code.cast(f"fpto{sign}i", quotient, x.element)


def _small_or_by_lanes(code: Code, x: Value, y: Value) -> Value:
    high = code.binary("lshr", code.binary("or", x, y), 31)
    is_small = code.binary("icmp eq", code.bits(code.binary("icmp ne", high, 0)), 0)
    code.return_if(
        is_small, lambda: code.resize(_as_floats(code, code.resize(x, i32), code.resize(y, i32)), x.element)
    )
    return code.binary(f"{sign_letter(x)}div", x, _without_traps(code, x, y))


def _in_two_steps(code: Code, x: Value, y: Value) -> Value:
    """The reciprocal is made a little too small, so that no estimate is too high. The first leaves a
    remainder under 2**16 times the divisor, and the second one under twice the divisor."""
    is_signed = sign_letter(x) == "s"
    rest, divisor = (_magnitude(code, operand) if is_signed else operand for operand in (x, y))
    almost_one = constant(f64, 1 - 2.0**-50, y.width)
    inverse = code.spread(code.binary("fdiv", almost_one, code.cast("uitofp", divisor, f64)))
    divisor, quotient = code.spread(divisor), constant(x.element, 0, x.width)
    for _ in range(2):
        part = code.cast("fptoui", code.binary("fmul", code.cast("uitofp", rest, f64), inverse), x.element)
        quotient, rest = (
            code.binary("add", quotient, part),
            code.binary("sub", rest, code.binary("mul", part, divisor)),
        )
    quotient = code.binary("add", quotient, code.resize(code.binary("icmp uge", rest, divisor), u64))
    if not is_signed:
        return quotient
    is_negative = code.binary("icmp slt", code.binary("xor", x, code.spread(y)), 0)
    return code.select(is_negative, code.binary("mul", quotient, -1), quotient)


def _magnitude(code: Code, x: Value) -> Value:
    return code.select(code.binary("icmp slt", x, 0), code.binary("mul", x, -1), x)


@Operation
def divide(code: Code, left: Operand, right: Operand) -> Value:
    return _divide(code, "div", left, right)


@Operation
def remainder(code: Code, left: Operand, right: Operand) -> Value:
    return _divide(code, "rem", left, right)
