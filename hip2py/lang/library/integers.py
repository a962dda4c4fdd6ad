"""HIP's integer intrinsics."""

from __future__ import annotations

from typing import TypeVar

from hip2py.lang.functions import device, instance
from hip2py.lang.primitives import brev, clz, ctz, popc
from hip2py.lang.types import i32, i64, sizeof, u32, u64

__all__ = """
    popcll clzll ffs ffsll brevll fns32 fns64 lastbit_u32_u64 bitextract_u32 bitextract_u64 bitinsert_u32
    bitinsert_u64 byte_perm funnelshift_l funnelshift_lc funnelshift_r funnelshift_rc hadd rhadd uhadd urhadd
    mul24 umul24 mulhi umulhi mul64hi umul64hi sad usad
""".split()

T = TypeVar("T")
NO_BIT = 0xFFFFFFFF


@device
def popcll(x: u64) -> u32:
    return u32(popc(x))


@device
def clzll(x: i64) -> i32:
    return clz(x)


@device
def first_set(x: T) -> u32:
    """The position of the lowest set bit, counting from 1, or 0 if there is none."""
    return u32(ctz(x) + 1 if x else 0)


@device
def brevll(x: u64) -> u64:
    return brev(x)


@device
def fns64(mask: u64, base: u32, offset: i32) -> u32:
    """The position of the offset-th set bit, counting from `base` upward, or downward if it is negative."""
    if offset == 0:
        return base if mask >> base & 1 else u32(NO_BIT)
    ahead = mask >> base if offset > 0 else brev(mask) >> (63 - base)
    if popc(ahead) < abs(i64(offset)):
        return NO_BIT
    for _ in range(1, abs(offset)):
        ahead &= ahead - 1
    return base + u32(ctz(ahead)) if offset > 0 else base - u32(ctz(ahead))


@device
def fns32(mask: u32, base: u32, offset: i32) -> u32:
    return fns64(u64(mask), base, offset)


@device
def lastbit_u32_u64(x: u64) -> u32:
    return u32(ctz(x)) if x else u32(NO_BIT)


@device
def low_ones(like: T, count: u32) -> T:
    return (T(1) << (count & (8 * sizeof(T) - 1))) - 1


@device
def extract(value: T, offset: u32, width: u32) -> T:
    """As in HIP, the shift wraps when the field reaches past the top bit."""
    return value << -(offset + width) >> -width if width & (8 * sizeof(T) - 1) else T(0)


@device
def insert(value: T, field: T, offset: u32, width: u32) -> T:
    return value ^ ((value ^ field << offset) & low_ones(value, width) << offset)


@device
def pick_byte(low: u32, high: u32, index: u32) -> u32:
    return (high if index & 4 else low) >> (index & 3) * 8 & 0xFF


@device
def byte_perm(low: u32, high: u32, selector: u32) -> u32:
    """Four of the eight bytes of high:low, each chosen by a nibble of `selector`."""
    return (
        pick_byte(low, high, selector)
        | pick_byte(low, high, selector >> 4) << 8
        | pick_byte(low, high, selector >> 8) << 16
        | pick_byte(low, high, selector >> 12) << 24
    )


@device
def funnelshift_l(low: u32, high: u32, shift: u32) -> u32:
    return high << shift | low >> 1 >> ~shift


@device
def funnelshift_lc(low: u32, high: u32, shift: u32) -> u32:
    return low if shift >= 32 else funnelshift_l(low, high, shift)


@device
def funnelshift_r(low: u32, high: u32, shift: u32) -> u32:
    return low >> shift | high << 1 << ~shift


@device
def funnelshift_rc(low: u32, high: u32, shift: u32) -> u32:
    return high if shift >= 32 else funnelshift_r(low, high, shift)


@device
def mean_down(x: T, y: T) -> T:
    """With no overflow."""
    return (x & y) + ((x ^ y) >> 1)


@device
def mean_up(x: T, y: T) -> T:
    return (x | y) - ((x ^ y) >> 1)


@device
def mul24(x: i32, y: i32) -> i32:
    return (x << 8 >> 8) * (y << 8 >> 8)


@device
def umul24(x: u32, y: u32) -> u32:
    return (x & 0xFFFFFF) * (y & 0xFFFFFF)


@device
def mulhi(x: i32, y: i32) -> i32:
    return i32(i64(x) * i64(y) >> 32)


@device
def umulhi(x: u32, y: u32) -> u32:
    return u32(u64(x) * u64(y) >> 32)


@device
def umul64hi(x: u64, y: u64) -> u64:
    # By halves, since vectors have no 128-bit product.
    x_low, y_low = x & 0xFFFFFFFF, y & 0xFFFFFFFF
    middle = (x >> 32) * y_low + (x_low * y_low >> 32)
    return (x >> 32) * (y >> 32) + (middle >> 32) + ((middle & 0xFFFFFFFF) + x_low * (y >> 32) >> 32)


@device
def mul64hi(x: i64, y: i64) -> i64:
    return i64(umul64hi(u64(x), u64(y))) - (x >> 63 & y) - (y >> 63 & x)


@device
def add_distance(x: T, y: T, total: u32) -> u32:
    return u32(max(x, y) - min(x, y)) + total


ffs, ffsll = instance(first_set, i32), instance(first_set, i64)
bitextract_u32, bitextract_u64 = instance(extract, u32), instance(extract, u64)
bitinsert_u32, bitinsert_u64 = instance(insert, u32), instance(insert, u64)
hadd, uhadd = instance(mean_down, i32), instance(mean_down, u32)
rhadd, urhadd = instance(mean_up, i32), instance(mean_up, u32)
sad, usad = instance(add_distance, i32), instance(add_distance, u32)
