"""Exponentials, logarithms, powers and roots, with no branches, so that they run as vector code.

A name that ends in `_low` holds what rounding lost from its partner.
"""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.library.floats import (
    T,
    clamp,
    isfinite,
    isinf,
    isnan,
    power_of_two,
    scale,
    signbit,
    split_exponent,
)
from hip2py.lang.library.polynomials import (
    exp2_polynomial,
    exp_polynomial,
    log_polynomial,
    sinh_polynomial,
    tanh_polynomial,
)
from hip2py.lang.primitives import copysign, fabs, fma, rint, sqrt
from hip2py.lang.types import f32, f64, i32, i64, inf, nan

__all__ = "exp exp2 exp10 expm1 log log2 log10 log1p pow powi cbrt rcbrt rsqrt sinh cosh tanh".split()

LOG2_E = 1.4426950408889634
LOG10_E = 0.4342944819032518
LN_10 = 2.302585092994046
SQRT_HALF = 0.7071067811865476
# These two have so few bits that their product with any exponent is exact, in f32 too.
LN_2 = 0.693145751953125
LOG10_2 = 0.301025390625
LN_2_LOW = 1.4286068203094173e-06
LOG10_2_LOW = 4.605038981195214e-06


@device(contract=False)
def exp_split(x: T, x_low: T, extra_twos: T) -> T:
    """exp(x + x_low) * 2 ** extra_twos, to little over half a unit, so that exact powers come out exact."""
    twos = rint(x * LOG2_E)
    exact = fma(twos, T(-LN_2), x)
    rest = fma(twos, T(-LN_2_LOW), x_low)
    r = exact + rest
    head = 1 + exact
    return scale(head + fma(r * r, exp_polynomial(r), (1 - head) + exact + rest), twos + extra_twos)


@device
def exp_limit(x: T) -> T:
    """x, held within the range beyond which exp(x) is zero or infinite."""
    limit = T(105) if T is f32 else T(750)
    return clamp(x, -limit, limit)


@device
def exp_fraction(x: T, twos: T) -> T:
    """exp(x) / 2 ** twos, for the nearest power of two."""
    r = fma(twos, T(-LN_2_LOW), fma(twos, T(-LN_2), x))
    return 1 + (r * r * exp_polynomial(r) + r)


@device
def exp_normal(x: T) -> T:
    """exp(x), where that is known to be a normal number."""
    twos = rint(x * LOG2_E)
    return exp_fraction(x, twos) * power_of_two(twos)


@device
def exp(x: T) -> T:
    x = exp_limit(x)
    twos = rint(x * LOG2_E)
    return scale(exp_fraction(x, twos), twos)


@device
def exp2(x: T) -> T:
    limit = T(160) if T is f32 else T(1100)
    x = clamp(x, -limit, limit)
    twos = rint(x)
    r = x - twos
    return scale(1 + r * exp2_polynomial(r), twos)


@device(contract=False)
def exp10(x: T) -> T:
    limit = T(46) if T is f32 else T(330)
    x = clamp(x, -limit, limit)
    ln_10_low = T(-3.1975436520781386e-08) if T is f32 else T(-2.1707562233822494e-16)
    product = x * LN_10
    return exp_split(product, fma(x, ln_10_low, fma(x, T(LN_10), -product)), T(0))


@device(contract=False)
def expm1(x: T) -> T:
    bounded = clamp(x, T(-40), T(89) if T is f32 else T(710))
    twos = rint(bounded * LOG2_E)
    exact = fma(twos, T(-LN_2), bounded)
    rest = twos * -LN_2_LOW
    r = exact + rest
    # Halved, since 2 ** twos itself may overflow.
    half = power_of_two(twos - 1)
    start = half - 0.5
    head = fma(half, exact, start)
    head_low = fma(half, exact, start - head) + ((half - start) - 0.5)
    result = 2 * (head + fma(half, fma(r * r, exp_polynomial(r), rest), head_low))
    return x if fabs(x) < 1e-20 else result if head < inf else head


@device
def log_tail(f: T) -> T:
    """log(1 + f) - f, for 1 + f between the square roots of a half and of two."""
    s = f / (2 + f)
    z = s * s
    half_square = 0.5 * f * f
    return s * (half_square + z * (z * log_polynomial(z) + 0.6666666666666666)) - half_square


@device
def log_or_special(x: T, result: T) -> T:
    special = x if x > 0 else T(-inf) if x == 0 else T(nan)
    return result if (x > 0) & (x < inf) else special


@device
def log_plus(x: T, small: T) -> T:
    twos = T(0)
    f = split_exponent(x, T(SQRT_HALF), twos) - 1
    return log_or_special(x, (twos * LN_2 + f) + (log_tail(f) + (twos * LN_2_LOW + small)))


@device
def log(x: T) -> T:
    return log_plus(x, T(-0.0))


@device
def log1p(x: T) -> T:
    total = 1 + x
    return x if total == 1 else log_plus(total, (x - (total - 1)) / total)


@device
def log_in_base(x: T, of_two: T, of_two_low: T, of_e: T, of_e_low: T) -> T:
    twos = T(0)
    f = split_exponent(x, T(SQRT_HALF), twos) - 1
    small = log_tail(f) * of_e + (f * of_e_low + twos * of_two_low)
    return log_or_special(x, fma(twos, of_two, fma(f, of_e, small)))


@device
def log2(x: T) -> T:
    low = T(1.9259629911266175e-08) if T is f32 else T(2.0355273740931033e-17)
    return log_in_base(x, T(1), T(0), T(LOG2_E), low)


@device
def log10(x: T) -> T:
    low = T(-1.010305011872603e-08) if T is f32 else T(1.098319650216765e-17)
    return log_in_base(x, T(LOG10_2), T(LOG10_2_LOW), T(LOG10_E), low)


@device(contract=False)
def positive_power(x: T, y: T) -> T:
    """exp(y * log(x)), with the logarithm, 2 * atanh(s) + twos * log(2), carried in two floats."""
    twos = T(0)
    f = split_exponent(x, T(SQRT_HALF), twos) - 1
    reciprocal = 1 / (2 + f)
    s = f * reciprocal
    s_low = fma(-s, f, fma(T(-2), s, f)) * reciprocal
    z = s * s
    cube = s * z
    cube_low = fma(s, z, -cube) + s * fma(s, s, -z)
    two_thirds = T(0.6666666666666666)
    two_thirds_low = T(-1.9868214925130207e-08) if T is f32 else T(3.700743415417188e-17)
    series = fma(two_thirds, cube, s + s)
    series_low = fma(two_thirds, cube, (s + s) - series) + fma(
        two_thirds, cube_low, s_low * fma(T(2), z, T(2))
    )
    series_low = fma(cube, fma(z, log_polynomial(z), two_thirds_low), series_low)
    coarse = twos * LN_2
    head = coarse + series
    tail = fma(twos, T(LN_2_LOW), (coarse - head) + series + series_low)
    logarithm = head + tail
    product = y * logarithm
    product_low = fma(y, (head - logarithm) + tail, fma(y, logarithm, -product))
    bounded = exp_limit(product)
    return exp_split(bounded, product_low if bounded == product else T(0), T(0))


@device
def pow(x: T, y: T) -> T:
    if y == 2:
        return x * x
    size = fabs(x)
    result = positive_power(size, y)
    extreme = T(inf) if (size > 1) == (y > 0) else T(0)
    result = extreme if (size == 0) | isinf(x) | isinf(y) else result
    result = T(1) if size == 1 else result
    whole = rint(y) == y
    odd = whole & (rint(y * 0.5) != y * 0.5)
    result = -result if odd & signbit(x) else result
    undefined = isnan(x) | isnan(y) | ((x < 0) & isfinite(x) & (not whole))
    return T(1) if (y == 0) | (x == 1) else T(nan) if undefined else result


@device
def powi(x: T, n: i32) -> T:
    if n == 2:
        return x * x
    if T is f32:
        # In double precision, repeated squaring loses nothing that a float would show.
        result = 1.0
        square = f64(x)
        remaining = abs(i64(n))
        while remaining:
            result = result * square if remaining & 1 else result
            square *= square
            remaining >>= 1
        return f32(1 / result if n < 0 else result)
    else:
        return pow(x, f64(n))


@device
def cbrt(x: T) -> T:
    size = fabs(x)
    root = exp_normal(log(size) * 0.3333333333333333)
    root = fma(size / (root * root) - root, T(0.3333333333333333), root)
    return copysign(root, x) if (size > 0) & (size < inf) else x


@device
def rcbrt(x: T) -> T:
    root = 1 / cbrt(x)
    square = root * root
    part = x * root
    shortfall = fma(-part, square, T(1)) - fma(x, root, -part) * square - part * fma(root, root, -square)
    return fma(root * 0.3333333333333333, shortfall, root) if (x != 0) & isfinite(x) else root


@device
def rsqrt(x: T) -> T:
    return 1 / sqrt(x)


@device
def sinh(x: T) -> T:
    half = exp_split(exp_limit(fabs(x)), T(0), T(-1))
    z = x * x
    return copysign(x + x * z * sinh_polynomial(z) if z < 1 else half - 0.25 / half, x)


@device
def cosh(x: T) -> T:
    half = exp_split(exp_limit(fabs(x)), T(0), T(-1))
    return half + 0.25 / half


@device
def tanh(x: T) -> T:
    size = fabs(x)
    far = 1 - 2 / (exp_normal(T(40) if size > 20 else size + size) + 1)
    z = x * x
    return copysign(x + x * z * tanh_polynomial(z) if size < 0.9 else far, x)
