"""Votes, shuffles, matches and reductions across a wavefront, with AMD's rules at the edges."""

from __future__ import annotations

from typing import TypeVar

from hip2py.lang.functions import device
from hip2py.lang.primitives import ballot, bitcast, ctz, lane_id, popc, read_lane, warpSize
from hip2py.lang.types import Ptr, f32, f64, i32, u32, u64

__all__ = """
    activemask all any lanemask_eq lanemask_lt lanemask_gt shfl shfl_up shfl_down shfl_xor match_any match_all
    reduce_add_sync reduce_min_sync reduce_max_sync reduce_and_sync reduce_or_sync reduce_xor_sync
""".split()

T = TypeVar("T")
ADD, MIN, MAX, AND, OR, XOR = range(6)


@device
def activemask() -> u64:
    return ballot(True)


@device
def any(predicate: bool) -> i32:
    return i32(ballot(predicate) != 0)


@device
def all(predicate: bool) -> i32:
    return i32(ballot(not predicate) == 0)


@device
def lanemask_eq() -> u64:
    return u64(1) << lane_id()


@device
def lanemask_lt() -> u64:
    return lanemask_eq() - 1


@device
def lanemask_gt() -> u64:
    return (u64(0xFFFFFFFFFFFFFFFE) << lane_id()) & (u64(0xFFFFFFFFFFFFFFFF) >> (64 - warpSize))


@device
def shfl(value: T, source_lane: i32, width: i32 = warpSize) -> T:
    """The value of a lane in the caller's group of `width`. The lane number wraps."""
    # Spelt out for the whole wavefront, where a lane that all agree on makes this a broadcast.
    if width == warpSize:
        return read_lane(value, source_lane & (warpSize - 1))
    return read_lane(value, ((i32(lane_id()) & -width) + (source_lane & (width - 1))) & (warpSize - 1))


@device
def shfl_up(value: T, delta: u32, width: i32 = warpSize) -> T:
    """The value `delta` lanes below, or the caller's own if that is outside its group."""
    lane = i32(lane_id())
    source = lane - i32(delta)
    return read_lane(value, lane if source < (lane & -width) else source & (warpSize - 1))


@device
def shfl_down(value: T, delta: u32, width: i32 = warpSize) -> T:
    """The value `delta` lanes above, or the caller's own if that is outside its group."""
    lane = i32(lane_id())
    outside = (lane & (width - 1)) + i32(delta) >= width
    return read_lane(value, lane if outside else (lane + i32(delta)) & (warpSize - 1))


@device
def shfl_xor(value: T, lane_mask: i32, width: i32 = warpSize) -> T:
    """The value of the lane `lane ^ lane_mask`, or the caller's own if that is in a later group."""
    lane = i32(lane_id())
    source = lane ^ lane_mask
    return read_lane(value, lane if source >= ((lane + width) & -width) else source & (warpSize - 1))


@device
def match_any(value: T) -> u64:
    """The active lanes whose value has the same bits as the caller's."""
    if T is f32:
        bits = bitcast(u32, value)
    elif T is f64:
        bits = bitcast(u64, value)
    else:
        bits = value
    matching = u64(0)
    pending = ballot(True)
    while pending:
        same = bits == read_lane(bits, ctz(pending))
        group = ballot(same)
        matching = group if same else matching
        pending &= ~group
    return matching


@device
def match_all(value: T, all_match: Ptr[i32]) -> u64:
    active = ballot(True)
    same = match_any(value) == active
    all_match[0] = i32(same)
    return active if same else u64(0)


@device
def combine(operation: i32, x: T, y: T) -> T:
    result = x + y if operation == ADD else min(x, y) if operation == MIN else max(x, y)
    if T in (f32, f64):
        return result
    else:
        return (
            x & y if operation == AND else x | y if operation == OR else x ^ y if operation == XOR else result
        )


@device
def reduce(operation: i32, mask: u64, value: T) -> T:
    members = mask & ballot(True)
    if ballot(popc(members) != warpSize) == 0:
        distance = warpSize >> 1
        while distance:
            value = combine(operation, value, read_lane(value, i32(lane_id()) ^ distance))
            distance >>= 1
        return value
    first = ctz(members)
    total = read_lane(value, first & (warpSize - 1))
    for lane in range(warpSize):
        other = read_lane(value, lane)
        total = combine(operation, total, other) if (lane > first) & (members >> lane & 1 != 0) else total
    return total


@device
def reduce_add_sync(mask: u64, value: T) -> T:
    return reduce(ADD, mask, value)


@device
def reduce_min_sync(mask: u64, value: T) -> T:
    return reduce(MIN, mask, value)


@device
def reduce_max_sync(mask: u64, value: T) -> T:
    return reduce(MAX, mask, value)


@device
def reduce_and_sync(mask: u64, value: T) -> T:
    return reduce(AND, mask, value)


@device
def reduce_or_sync(mask: u64, value: T) -> T:
    return reduce(OR, mask, value)


@device
def reduce_xor_sync(mask: u64, value: T) -> T:
    return reduce(XOR, mask, value)
