"""The `__builtin_amdgcn_*` functions, under the names of LLVM's intrinsics."""

from __future__ import annotations

from typing import TypeVar

from hip2py.lang.functions import device
from hip2py.lang.library.exponentials import exp2, log2, rsqrt
from hip2py.lang.library.floats import INT_MAX, INT_MIN, nextafter
from hip2py.lang.library.integers import funnelshift_r, low_ones, pick_byte
from hip2py.lang.library.trigonometry import cospi, sinpi
from hip2py.lang.library.warp import lanemask_lt
from hip2py.lang.primitives import (
    ballot,
    blockIdx,
    clock64,
    clz,
    floor,
    fmax,
    fmin,
    lane_id,
    pause,
    popc,
    read_first_lane,
    read_lane,
    sqrt,
    syncthreads,
    syncwarp,
    threadIdx,
    warpSize,
)
from hip2py.lang.types import i32, i64, u32, u64

__all__ = [
    f"amdgcn_{name}"
    for name in """
        mbcnt_lo mbcnt_hi ballot readlane readfirstlane ds_bpermute ds_permute ds_swizzle update_dpp mov_dpp
        wave_barrier s_barrier s_sleep s_waitcnt s_setprio sched_barrier s_memtime s_memrealtime wavefrontsize
        workitem_id_x workitem_id_y workitem_id_z workgroup_id_x workgroup_id_y workgroup_id_z
        sdot4 udot4 sdot8 udot8 ubfe sbfe perm alignbyte rcp rsq sqrt sin cos exp2 log fract fmed3
    """.split()
]

T = TypeVar("T")
UINT_MAX = 2**32 - 1


@device
def amdgcn_mbcnt_lo(mask: u32, total: u32) -> u32:
    return total + u32(popc(mask & u32(lanemask_lt())))


@device
def amdgcn_mbcnt_hi(mask: u32, total: u32) -> u32:
    return total + u32(popc(mask & u32(lanemask_lt() >> 32)))


@device
def amdgcn_ballot(predicate: bool) -> u64:
    return ballot(predicate)


@device
def amdgcn_readlane(value: T, lane: i32) -> T:
    return read_lane(value, lane & (warpSize - 1))


@device
def amdgcn_readfirstlane(value: T) -> T:
    return read_first_lane(value)


@device
def amdgcn_ds_bpermute(byte_index: i32, value: i32) -> i32:
    return read_lane(value, byte_index >> 2 & (warpSize - 1))


@device
def amdgcn_ds_permute(byte_index: i32, value: i32) -> i32:
    """Send `value` to a lane. The highest sender wins, and a lane that gets nothing reads 0."""
    target = byte_index >> 2 & (warpSize - 1)
    lane = i32(lane_id())
    # One vote for each bit of the target narrows the senders down to those that name this lane.
    senders = ballot(True)
    bit = 1
    while bit < warpSize:
        with_bit = ballot(target & bit != 0)
        senders &= with_bit if lane & bit else ~with_bit
        bit <<= 1
    received = read_lane(value, (63 - clz(senders)) & (warpSize - 1))
    return received if senders else 0


@device
def in_quad(lane: i32, pattern: i32) -> i32:
    return lane & ~3 | pattern >> (lane & 3) * 2 & 3


@device
def amdgcn_ds_swizzle(value: i32, pattern: i32) -> i32:
    assert pattern < 0xC000, "ds_swizzle's rotate and FFT modes are not supported"
    lane = i32(lane_id())
    by_masks = (lane & (pattern | 32) & 63 | pattern >> 5 & 31) ^ pattern >> 10 & 31
    return read_lane(value, in_quad(lane, pattern) if pattern & 0x8000 else by_masks)


@device
def dpp_source(lane: i32, control: i32) -> i32:
    """The lane that a data-parallel move reads, or -1 if there is none. A row is 16 lanes."""
    row = lane & ~15
    place = lane & 15
    count = control & 15
    if control < 0x100:
        return in_quad(lane, control)
    if control < 0x110:  # row_shl
        return lane + count if place + count < 16 else -1
    if control < 0x120:  # row_shr
        return lane - count if place >= count else -1
    if control < 0x130:  # row_ror
        return row | (place - count) & 15
    if control < 0x140:  # wave_shl, wave_rol, wave_shr, wave_ror
        source = lane - 1 if control & 8 else lane + 1
        return source & (warpSize - 1) if control & 4 else source if source < warpSize else -1
    if control < 0x142:  # row_mirror, row_half_mirror
        return lane ^ (7 if control & 1 else 15)
    if control < 0x150:  # row_bcast:15, row_bcast:31
        return (31 if lane > 31 else -1) if control & 1 else row - 1
    return row | count if control < 0x160 else lane ^ count  # row_share, row_xmask


@device
def amdgcn_update_dpp(old: T, value: T, control: i32, row_mask: i32, bank_mask: i32, zero_fill: bool) -> T:
    lane = i32(lane_id())
    source = dpp_source(lane, control)
    moved = read_lane(value, source & (warpSize - 1))
    valid = (source >= 0) & (ballot(True) >> source & 1 != 0)
    enabled = row_mask >> (lane >> 4) & bank_mask >> (lane >> 2 & 3) & 1 != 0
    return (moved if valid else T(0) if zero_fill else old) if enabled else old


@device
def amdgcn_mov_dpp(value: T, control: i32, row_mask: i32, bank_mask: i32, zero_fill: bool) -> T:
    return amdgcn_update_dpp(value, value, control, row_mask, bank_mask, zero_fill)


@device
def amdgcn_wave_barrier() -> None:
    syncwarp()


@device
def amdgcn_s_barrier() -> None:
    syncthreads()


@device
def amdgcn_s_sleep(cycles: i32) -> None:
    pause()


@device
def amdgcn_s_waitcnt(counters: i32) -> None:
    """A CPU finishes a thread's memory operations in order, and takes no scheduling hints."""


amdgcn_s_setprio = amdgcn_sched_barrier = amdgcn_s_waitcnt


@device
def amdgcn_s_memtime() -> i64:
    return clock64()


amdgcn_s_memrealtime = amdgcn_s_memtime


@device
def amdgcn_wavefrontsize() -> i32:
    return warpSize


@device
def amdgcn_workitem_id_x() -> u32:
    return threadIdx.x


@device
def amdgcn_workgroup_id_x() -> u32:
    return blockIdx.x


@device
def amdgcn_workitem_id_y() -> u32:
    return threadIdx.y


@device
def amdgcn_workgroup_id_y() -> u32:
    return blockIdx.y


@device
def amdgcn_workitem_id_z() -> u32:
    return threadIdx.z


@device
def amdgcn_workgroup_id_z() -> u32:
    return blockIdx.z


@device
def packed_dot(x: T, y: T, total: T, width: i32, saturate: bool) -> T:
    """`total` plus the dot product of the `width`-bit fields of x and y, which have T's signedness."""
    products = T(0)
    for above in range(0, 32, width):
        products += (x << above >> 32 - width) * (y << above >> 32 - width)
    exact = i64(total) + i64(products)
    if T is i32:
        limited = max(min(exact, INT_MAX), INT_MIN)
    else:
        limited = min(exact, UINT_MAX)
    return T(limited) if saturate else total + products


@device
def amdgcn_sdot4(x: i32, y: i32, total: i32, saturate: bool) -> i32:
    return packed_dot(x, y, total, 8, saturate)


@device
def amdgcn_udot4(x: u32, y: u32, total: u32, saturate: bool) -> u32:
    return packed_dot(x, y, total, 8, saturate)


@device
def amdgcn_sdot8(x: i32, y: i32, total: i32, saturate: bool) -> i32:
    return packed_dot(x, y, total, 4, saturate)


@device
def amdgcn_udot8(x: u32, y: u32, total: u32, saturate: bool) -> u32:
    return packed_dot(x, y, total, 4, saturate)


@device
def amdgcn_ubfe(value: u32, offset: u32, width: u32) -> u32:
    return value >> offset & low_ones(value, width)


@device
def amdgcn_sbfe(value: i32, offset: u32, width: u32) -> i32:
    return value >> offset << (32 - width) >> (32 - width) if width & 31 else 0


@device
def amdgcn_perm(high: u32, low: u32, selectors: u32) -> u32:
    """Selectors 0 to 7 pick a byte, 8 to 11 spread the sign of a half word, 12 gives 0 and the rest 0xFF."""
    result = u32(0)
    for shift in range(0, 32, 8):
        selector = selectors >> shift & 0xFF
        sign = (pick_byte(low, high, selector * 2 + 1) >> 7) * 0xFF
        constant = u32(0) if selector == 12 else u32(0xFF)
        result |= (
            pick_byte(low, high, selector) if selector < 8 else sign if selector < 12 else constant
        ) << shift
    return result


@device
def amdgcn_alignbyte(high: u32, low: u32, count: u32) -> u32:
    return funnelshift_r(low, high, count * 8)


@device
def amdgcn_rcp(x: T) -> T:
    return 1 / x


@device
def amdgcn_sqrt(x: T) -> T:
    return sqrt(x)


@device
def amdgcn_sin(turns: T) -> T:
    return sinpi(turns + turns)


@device
def amdgcn_cos(turns: T) -> T:
    return cospi(turns + turns)


@device
def amdgcn_fract(x: T) -> T:
    fraction = x - floor(x)
    return nextafter(T(1), T(0)) if fraction == 1 else fraction


@device
def amdgcn_fmed3(x: T, y: T, z: T) -> T:
    return fmax(fmin(x, y), fmin(fmax(x, y), z))


amdgcn_rsq = rsqrt
amdgcn_exp2 = exp2
amdgcn_log = log2
