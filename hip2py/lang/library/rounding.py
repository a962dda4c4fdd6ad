"""Arithmetic and conversions with a chosen rounding, and reinterpreted bits.

A directed operation rounds to nearest, finds on which side the exact result lies, and steps if need be.
"""

from __future__ import annotations

from typing import TypeVar

from hip2py.lang.functions import device
from hip2py.lang.library.floats import T, isfinite, isinf, nextafter
from hip2py.lang.primitives import bitcast, copysign, fma, sqrt
from hip2py.lang.types import f32, f64, i32, i64, inf, u32, u64

__all__ = """
    fadd_rn fsub_rn fmul_rn fdiv_rn frcp_rn fsqrt_rn frsqrt_rn fmaf_rn dadd_rn dsub_rn dmul_rn ddiv_rn drcp_rn
    dsqrt_rn fma_rn directed_add directed_mul directed_div directed_sqrt directed_fmaf directed_float
    directed_double float_as_int float_as_uint int_as_float
    uint_as_float double_as_longlong longlong_as_double double2hiint double2loint hiloint2double
""".split()

Source = TypeVar("Source")

DOWN, TOWARD_ZERO, UP = -1, 0, 1


@device
def step(nearest: T, excess: f64, direction: i32) -> T:
    """Round in `direction`, given a number with the sign of the exact result less `nearest`."""
    up = (excess > 0) & ((direction == UP) | ((direction == TOWARD_ZERO) & (nearest < 0)))
    down = (excess < 0) & ((direction == DOWN) | ((direction == TOWARD_ZERO) & (nearest > 0)))
    return nextafter(nearest, T(inf) if up else T(-inf)) if up | down else nearest


@device(contract=False)
def sum_error(x: T, y: T) -> T:
    total = x + y
    from_y = total - x
    return (x - (total - from_y)) + (y - from_y)


@device(contract=False)
def directed_add(x: T, y: T, direction: i32) -> T:
    # An exact zero is negative when rounding down.
    nearest = -(-x - y) if direction == DOWN else x + y
    overflowed = isinf(nearest) & isfinite(x) & isfinite(y)
    return step(nearest, f64(-nearest if overflowed else sum_error(x, y)), direction)


@device(contract=False)
def directed_mul(x: T, y: T, direction: i32) -> T:
    return step(x * y, fma(f64(x), f64(y), -f64(x * y)), direction)


@device(contract=False)
def directed_div(x: T, y: T, direction: i32) -> T:
    return step(x / y, fma(-f64(x / y), f64(y), f64(x)) * copysign(1.0, f64(y)), direction)


@device
def directed_sqrt(x: T, direction: i32) -> T:
    root = sqrt(x)
    return step(root, fma(-f64(root), f64(root), f64(x)), direction)


@device(contract=False)
def directed_fmaf(x: f32, y: f32, z: f32, direction: i32) -> f32:
    nearest = -fma(-x, y, -z) if direction == DOWN else fma(x, y, z)
    product = f64(x) * f64(y)
    return step(nearest, (product + f64(z) - f64(nearest)) + sum_error(product, f64(z)), direction)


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
def fadd_rn(x: f32, y: f32) -> f32:
    return x + y


@device(contract=False)
def fsub_rn(x: f32, y: f32) -> f32:
    return x - y


@device(contract=False)
def fmul_rn(x: f32, y: f32) -> f32:
    return x * y


@device
def fdiv_rn(x: f32, y: f32) -> f32:
    return x / y


@device
def frcp_rn(x: f32) -> f32:
    return 1 / x


@device
def fsqrt_rn(x: f32) -> f32:
    return sqrt(x)


@device(contract=False)
def dadd_rn(x: f64, y: f64) -> f64:
    return x + y


@device(contract=False)
def dsub_rn(x: f64, y: f64) -> f64:
    return x - y


@device(contract=False)
def dmul_rn(x: f64, y: f64) -> f64:
    return x * y


@device
def ddiv_rn(x: f64, y: f64) -> f64:
    return x / y


@device
def drcp_rn(x: f64) -> f64:
    return 1 / x


@device
def dsqrt_rn(x: f64) -> f64:
    return sqrt(x)


@device
def frsqrt_rn(x: f32) -> f32:
    return f32(1 / sqrt(f64(x)))


@device
def fmaf_rn(x: f32, y: f32, z: f32) -> f32:
    return fma(x, y, z)


@device
def fma_rn(x: f64, y: f64, z: f64) -> f64:
    return fma(x, y, z)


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
