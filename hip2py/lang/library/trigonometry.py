"""Circular functions and their inverses. Only huge angles leave vector code for the C library."""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.library.floats import T, isnan, low_bits, signbit
from hip2py.lang.library.libm import c_cos, c_sin, c_tan
from hip2py.lang.library.polynomials import (
    asin_polynomial,
    atan_polynomial,
    cos_polynomial,
    sin_polynomial,
    tan_polynomial,
)
from hip2py.lang.primitives import copysign, fabs, fma, rint, sqrt
from hip2py.lang.types import Ptr, f32, f64, i32

__all__ = "sin cos tan sincos sinpi cospi sincospi asin acos atan atan2".split()

PI = 3.141592653589793
HALF_PI = 1.5707963267948966
TWO_OVER_PI = 0.6366197723675814


@device
def half_pi_low(like: T) -> T:
    """What rounding pi / 2 to `like`'s type loses."""
    return T(-4.371138828673793e-08) if T is f32 else T(6.123233995736766e-17)


@device
def half_pi_lowest(like: T) -> T:
    return T(-1.7151245100058819e-15) if T is f32 else T(-1.4973849048591698e-33)


@device
def is_huge(angle: T) -> bool:
    """Whether three floats hold too little of pi to take the quarter turns out of this angle."""
    return fabs(angle) > (T(2.5e5) if T is f32 else T(1e13))


@device
def less_quarter_turns(angle: T, quarters: T) -> T:
    return fma(
        -quarters,
        half_pi_lowest(angle),
        fma(-quarters, half_pi_low(angle), fma(quarters, T(-HALF_PI), angle)),
    )


@device
def sine_after(quarters: i32, r: T) -> T:
    """sin(quarters * pi / 2 + r), for r within an eighth of a turn."""
    z = r * r
    sine = r + r * z * sin_polynomial(z)
    cosine = 1 + z * (z * cos_polynomial(z) - 0.5)
    result = cosine if quarters & 1 else sine
    return -result if quarters & 2 else result


@device
def sin(x: T) -> T:
    quarters = rint(x * TWO_OVER_PI)
    result = sine_after(low_bits(quarters), less_quarter_turns(x, quarters))
    if is_huge(x):
        result = T(c_sin(f64(x)))
    return x if x == 0 else result


@device
def cos(x: T) -> T:
    quarters = rint(x * TWO_OVER_PI)
    result = sine_after(low_bits(quarters) + 1, less_quarter_turns(x, quarters))
    if is_huge(x):
        result = T(c_cos(f64(x)))
    return result


@device
def sincos(x: T, sine: Ptr[T], cosine: Ptr[T]) -> None:
    sine[0] = sin(x)
    cosine[0] = cos(x)


@device
def tan(x: T) -> T:
    quarters = rint(x * TWO_OVER_PI)
    coarse = fma(quarters, T(-HALF_PI), x)
    r = fma(-quarters, half_pi_low(x), coarse)
    r_low = fma(-quarters, half_pi_lowest(x), fma(-quarters, half_pi_low(x), coarse - r))
    z = r * r
    tangent = r + (r * z * tan_polynomial(z) + (r_low * z + r_low))
    result = -1 / tangent if low_bits(quarters) & 1 else tangent
    if is_huge(x):
        result = T(c_tan(f64(x)))
    return x if x == 0 else result


@device
def sine_of_half_turns(x: T, extra_quarters: i32) -> T:
    x -= 2 * rint(x * 0.5)
    quarters = rint(x + x)
    rest = x - quarters * 0.5
    return sine_after(low_bits(quarters) + extra_quarters, fma(rest, T(PI), rest * 2 * half_pi_low(x)))


@device
def sinpi(x: T) -> T:
    result = sine_of_half_turns(x, 0)
    return copysign(result, x) if result == 0 else result


@device
def cospi(x: T) -> T:
    return sine_of_half_turns(x, 1) + 0.0


@device
def sincospi(x: T, sine: Ptr[T], cosine: Ptr[T]) -> None:
    sine[0] = sinpi(x)
    cosine[0] = cospi(x)


@device
def quarters_plus_asin(quarters: T, times: T, sine: T, square: T) -> T:
    """quarters * pi / 2 + times * asin(sine), for a sine of at most a half."""
    tail = times * sine * square * asin_polynomial(square)
    return fma(quarters, T(HALF_PI), times * sine) + (quarters * half_pi_low(sine) + tail)


@device
def asin(x: T) -> T:
    size = fabs(x)
    near = size <= 0.5
    square = x * x if near else 0.5 - 0.5 * size
    sine = size if near else sqrt(square)
    return copysign(quarters_plus_asin(T(0) if near else T(1), T(1) if near else T(-2), sine, square), x)


@device
def acos(x: T) -> T:
    near = fabs(x) <= 0.5
    square = x * x if near else 0.5 - 0.5 * fabs(x)
    quarters = T(1) if near else T(2) if x < 0 else T(0)
    return quarters_plus_asin(
        quarters, T(-1) if near else copysign(T(2), x), x if near else sqrt(square), square
    )


@device
def quarters_plus_atan(quarters: T, tangent: T) -> T:
    z = tangent * tangent
    return fma(quarters, T(HALF_PI), tangent + (tangent * z * atan_polynomial(z) + quarters * half_pi_low(z)))


@device
def atan(x: T) -> T:
    size = fabs(x)
    steep = size > 1
    return copysign(quarters_plus_atan(T(1) if steep else T(0), -1 / size if steep else size), x)


@device
def atan2(y: T, x: T) -> T:
    rise = fabs(y)
    run = fabs(x)
    steep = rise > run
    ratio = (run if steep else rise) / (rise if steep else run)
    # Two zeros or two infinities have no quotient, but they have an angle.
    ratio = (T(0) if run == 0 else T(1)) if rise == run else ratio
    quarters = T(1) if steep else T(2) if signbit(x) else T(0)
    angle = quarters_plus_atan(quarters, -ratio if steep != signbit(x) else ratio)
    return x if isnan(x) else copysign(angle, y)
