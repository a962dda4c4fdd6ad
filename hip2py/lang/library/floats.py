"""The parts of a float: its bits, its class, its exponent and its neighbours. `T` is f32 or f64."""

from __future__ import annotations

from typing import TypeVar

from hip2py.lang.functions import device
from hip2py.lang.primitives import bitcast, copysign, fabs, floor, fmax, fmin, rint, trunc
from hip2py.lang.types import Ptr, Ref, f32, f64, i32, i64, inf, u32, u64

__all__ = """
    isnan isinf isfinite signbit round nearbyint lrint llrint lround llround modf frexp logb ilogb ldexp
    scalbn scalbln nextafter fdim saturatef float_as_int float_as_uint int_as_float uint_as_float
    double_as_longlong longlong_as_double double2hiint double2loint hiloint2double
""".split()

T = TypeVar("T")

# Adding one of these to a whole number leaves that number in the low bits of the sum.
SHIFT_F32 = 1.5 * 2**23
SHIFT_F64 = 1.5 * 2**52
INT_MAX = 2**31 - 1
INT_MIN = -(2**31)


@device
def low_bits(whole: T) -> i32:
    """A small whole number as an integer, with none of a conversion's range checks."""
    if T is f32:
        return bitcast(i32, whole + SHIFT_F32) - 0x4B400000
    else:
        return i32(bitcast(i64, whole + SHIFT_F64))


@device
def power_of_two(whole: T) -> T:
    """2 ** whole, which must be a normal number."""
    if T is f32:
        return bitcast(f32, bitcast(u32, whole + (SHIFT_F32 + 127)) << 23)
    else:
        return bitcast(f64, bitcast(u64, whole + (SHIFT_F64 + 1023)) << 52)


@device
def scale(x: T, whole: T) -> T:
    """x * 2 ** whole, in two steps so that it may overflow or underflow."""
    half = floor(whole * 0.5)
    return x * power_of_two(half) * power_of_two(whole - half)


@device
def clamp(x: T, low: T, high: T) -> T:
    """A NaN passes through."""
    x = low if x < low else x
    return high if x > high else x


@device(contract=False)
def sum_error(x: T, y: T) -> T:
    """What rounding x + y loses. Taking the larger first keeps every step in range."""
    return y - ((x + y) - x) if fabs(x) >= fabs(y) else x - ((x + y) - y)


@device
def split_exponent(x: T, least: T, exponent: Ref[T]) -> T:
    """The m in [least, 2 * least) for which a positive, finite x is m * 2 ** exponent."""
    if T is f32:
        tiny = x < 1e-37
        bits = bitcast(i32, x * (f32(16777216.0) if tiny else f32(1.0)))
        steps = (bits - bitcast(i32, least)) >> 23
        exponent[0] = f32(steps - (24 if tiny else 0))
        return bitcast(f32, bits - (steps << 23))
    else:
        tiny = x < 1e-307
        bits = bitcast(i64, x * (9007199254740992.0 if tiny else 1.0))
        steps = i32((bits - bitcast(i64, least)) >> 32) >> 20
        exponent[0] = f64(steps - (53 if tiny else 0))
        return bitcast(f64, bits - (i64(steps) << 52))


@device
def isnan(x: T) -> bool:
    return x != x


@device
def isinf(x: T) -> bool:
    return fabs(x) == inf


@device
def isfinite(x: T) -> bool:
    return fabs(x) < inf


@device
def signbit(x: T) -> bool:
    if T is f32:
        return bitcast(i32, x) < 0
    else:
        return bitcast(i64, x) < 0


@device
def round(x: T) -> T:
    """The nearest whole number, with halves going away from zero."""
    under_half = T(0.49999997) if T is f32 else T(0.49999999999999994)
    return trunc(x + copysign(under_half, x))


@device
def nearbyint(x: T) -> T:
    return rint(x)


@device
def lrint(x: T) -> i64:
    return i64(rint(x))


@device
def lround(x: T) -> i64:
    return i64(round(x))


@device
def modf(x: T, whole: Ptr[T]) -> T:
    whole[0] = trunc(x)
    return copysign(T(0) if isinf(x) else x - trunc(x), x)


@device
def frexp(x: T, exponent: Ptr[i32]) -> T:
    steps = T(0)
    fraction = split_exponent(fabs(x), T(0.5), steps)
    ordinary = isfinite(x) & (x != 0)
    exponent[0] = low_bits(steps) if ordinary else 0
    return copysign(fraction, x) if ordinary else x


@device
def logb(x: T) -> T:
    steps = T(0)
    split_exponent(fabs(x), T(1), steps)
    return T(-inf) if x == 0 else steps if isfinite(x) else fabs(x)


@device
def ilogb(x: T) -> i32:
    return INT_MIN if isnan(x) else i32(logb(x))


@device
def ldexp(x: T, exponent: i32) -> T:
    if T is f32:
        return f32(f64(x) * power_of_two(f64(min(max(exponent, -400), 400))))
    else:
        steps = 0.0
        fraction = split_exponent(fabs(x), 1.0, steps)
        scaled = scale(fraction, clamp(steps + f64(exponent), -1100.0, 1100.0))
        return copysign(scaled, x) if isfinite(x) & (x != 0) else x


@device
def scalbln(x: T, exponent: i64) -> T:
    return ldexp(x, i32(min(max(exponent, INT_MIN), INT_MAX)))


@device
def nextafter(x: T, toward: T) -> T:
    x = copysign(x, toward) if x == 0 else x
    step = 1 if (toward > x) != signbit(x) else -1
    if T is f32:
        neighbour = bitcast(f32, bitcast(i32, x) + step)
    else:
        neighbour = bitcast(f64, bitcast(i64, x) + i64(step))
    return x + toward if isnan(x) | isnan(toward) else toward if x == toward else neighbour


@device
def fdim(x: T, y: T) -> T:
    return T(0) if x <= y else x - y


@device
def saturatef(x: f32) -> f32:
    return fmin(fmax(x, f32(0)), f32(1))


@device
def float_as_int(x: f32) -> i32:
    return bitcast(i32, x)


@device
def float_as_uint(x: f32) -> u32:
    return bitcast(u32, x)


@device
def int_as_float(x: i32) -> f32:
    return bitcast(f32, x)


@device
def uint_as_float(x: u32) -> f32:
    return bitcast(f32, x)


@device
def double_as_longlong(x: f64) -> i64:
    return bitcast(i64, x)


@device
def longlong_as_double(x: i64) -> f64:
    return bitcast(f64, x)


@device
def double2hiint(x: f64) -> i32:
    return i32(bitcast(i64, x) >> 32)


@device
def double2loint(x: f64) -> i32:
    return i32(bitcast(i64, x))


@device
def hiloint2double(high: i32, low: i32) -> f64:
    return bitcast(f64, u64(u32(high)) << 32 | u64(u32(low)))


llrint = lrint
llround = lround
scalbn = ldexp
