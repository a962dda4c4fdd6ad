"""Arithmetic and conversions with a chosen rounding.

A directed operation rounds to nearest, finds on which side the exact result lies, and steps if need be.
"""

from __future__ import annotations

from typing import TypeVar

from hip2py.lang.functions import device, instance
from hip2py.lang.library.floats import T, frexp, isfinite, isinf, ldexp, nextafter, sum_error
from hip2py.lang.primitives import addr, copysign, fabs, fma, sqrt
from hip2py.lang.types import f32, f64, i32, inf

__all__ = """
    fadd_rn fsub_rn fmul_rn fdiv_rn frcp_rn fsqrt_rn frsqrt_rn fmaf_rn dadd_rn dsub_rn dmul_rn ddiv_rn drcp_rn
    dsqrt_rn fma_rn directed_add directed_mul directed_div directed_sqrt directed_fmaf directed_fma
    directed_float directed_double
""".split()

Source = TypeVar("Source")

DOWN, TOWARD_ZERO, UP = -1, 0, 1
# Below TINY, a product's rounding error may be too small for a double. Times LIFT twice, it never is.
TINY, LIFT = 2.0**-900, 2.0**600
# A term this many binary places below the other counts only by its sign.
NEGLIGIBLE = 200
EXPONENT_OF_ZERO = -5000


@device
def step(nearest: T, excess: f64, direction: i32) -> T:
    """Round in `direction`, given a number with the sign of the exact result less `nearest`."""
    up = (excess > 0) & ((direction == UP) | ((direction == TOWARD_ZERO) & (nearest < 0)))
    down = (excess < 0) & ((direction == DOWN) | ((direction == TOWARD_ZERO) & (nearest > 0)))
    return nextafter(nearest, T(inf) if up else T(-inf)) if up | down else nearest


@device(contract=False)
def directed_add(x: T, y: T, direction: i32) -> T:
    # An exact zero is negative when rounding down.
    nearest = -(-x - y) if direction == DOWN else x + y
    overflowed = isinf(nearest) & isfinite(x) & isfinite(y)
    return step(nearest, f64(-nearest if overflowed else sum_error(x, y)), direction)


@device(contract=False)
def product_excess(x: T, y: T, near: T) -> f64:
    """A number with the sign of x * y - near, where `near` is close to that product."""
    if T is f32:
        return fma(f64(x), f64(y), -f64(near))
    else:
        lift = LIFT if fabs(near) < TINY else 1.0
        smaller, larger = x if fabs(x) < fabs(y) else y, y if fabs(x) < fabs(y) else x
        return fma(smaller * lift * lift, larger, -near * lift * lift)


@device(contract=False)
def directed_mul(x: T, y: T, direction: i32) -> T:
    return step(x * y, product_excess(x, y, x * y), direction)


@device(contract=False)
def directed_div(x: T, y: T, direction: i32) -> T:
    return step(x / y, -product_excess(x / y, y, x) * copysign(1.0, f64(y)), direction)


@device
def directed_sqrt(x: T, direction: i32) -> T:
    root = sqrt(x)
    return step(root, -product_excess(root, root, x), direction)


@device(contract=False)
def directed_fmaf(x: f32, y: f32, z: f32, direction: i32) -> f32:
    nearest = -fma(-x, y, -z) if direction == DOWN else fma(x, y, z)
    product = f64(x) * f64(y)
    return step(nearest, (product + f64(z) - f64(nearest)) + sum_error(product, f64(z)), direction)


@device(contract=False)
def fma_error(x: f64, y: f64, z: f64) -> f64:
    """What fma(x, y, z) loses, by Boldo and Muller's method. Nothing may overflow or underflow."""
    product = x * y
    product_low = fma(x, y, -product)
    rest = z + product_low
    return ((product + rest) - fma(x, y, z)) + sum_error(product, rest) + sum_error(z, product_low)


@device(contract=False)
def directed_fma(x: f64, y: f64, z: f64, direction: i32) -> f64:
    nearest = -fma(-x, y, -z) if direction == DOWN else fma(x, y, z)
    # The operation is done again, scaled so that its larger term is near 1.
    x_twos, y_twos, z_twos = 0, 0, 0
    x, y, z = frexp(x, addr(x_twos)), frexp(y, addr(y_twos)), frexp(z, addr(z_twos))
    product_twos = EXPONENT_OF_ZERO if x * y == 0 else x_twos + y_twos
    z_twos = EXPONENT_OF_ZERO if z == 0 else z_twos
    twos = max(product_twos, z_twos)
    x, z = ldexp(x, max(product_twos - twos, -NEGLIGIBLE)), ldexp(z, max(z_twos - twos, -NEGLIGIBLE))
    gap = fma(x, y, z) - ldexp(nearest, -twos)
    return step(nearest, fma_error(x, y, z) if gap == 0 else gap, direction)


@device
def conversion_error(x: Source, nearest: f64) -> f64:
    if Source is f64:
        return x - nearest
    else:
        # Both parts of the integer fit a double.
        low = x & 0x7FF
        return (f64(x - low) - nearest) + f64(low)


@device
def directed_float(x: Source, direction: i32) -> f32:
    return step(f32(x), conversion_error(x, f64(f32(x))), direction)


@device
def directed_double(x: Source, direction: i32) -> f64:
    return step(f64(x), conversion_error(x, f64(x)), direction)


@device(contract=False)
def add_rn(x: T, y: T) -> T:
    return x + y


@device(contract=False)
def sub_rn(x: T, y: T) -> T:
    return x - y


@device(contract=False)
def mul_rn(x: T, y: T) -> T:
    return x * y


@device
def div_rn(x: T, y: T) -> T:
    return x / y


@device
def rcp_rn(x: T) -> T:
    return 1 / x


@device
def sqrt_rn(x: T) -> T:
    return sqrt(x)


@device
def fused_rn(x: T, y: T, z: T) -> T:
    return fma(x, y, z)


@device
def frsqrt_rn(x: f32) -> f32:
    return f32(1 / sqrt(f64(x)))


fadd_rn, dadd_rn = instance(add_rn, f32), instance(add_rn, f64)
fsub_rn, dsub_rn = instance(sub_rn, f32), instance(sub_rn, f64)
fmul_rn, dmul_rn = instance(mul_rn, f32), instance(mul_rn, f64)
fdiv_rn, ddiv_rn = instance(div_rn, f32), instance(div_rn, f64)
frcp_rn, drcp_rn = instance(rcp_rn, f32), instance(rcp_rn, f64)
fsqrt_rn, dsqrt_rn = instance(sqrt_rn, f32), instance(sqrt_rn, f64)
fmaf_rn, fma_rn = instance(fused_rn, f32), instance(fused_rn, f64)
