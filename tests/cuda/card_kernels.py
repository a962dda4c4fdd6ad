"""Hand-written kernels for the tests of the CUDA target."""
# ruff: noqa: F403, F405

from hip2py.lang import *

WARP_SIZE = 32


@device
def climb(depth: i32, value: u32) -> u32:
    if depth == 0:
        return value ^ u32(ballot(value & 1))
    return climb(depth - 1, value * 3 + shfl_xor(value, 1)) + u32(activemask())


@kernel
def part_and_meet(seeds: Ptr[u32], out: Ptr[u32]) -> None:
    """Lanes part by branches, `continue`, `break`, recursion and `return`, and vote after each."""
    i = blockIdx.x * blockDim.x + threadIdx.x
    seed = seeds[i]
    total = u32(0)
    for turn in range(seed & 7):
        if seed >> turn & 8:
            total += u32(activemask())
            continue
        for lane in range(4):
            total = total * 5 + shfl(seed, lane + i32(turn))
            if total & 3 == 0:
                break
            total ^= u32(ballot(total & 4))
        if seed >> turn & 0x300 == 0x300:
            break
        total += u32(read_lane(u64(seed) << 20, 3) >> 16) + read_first_lane(seed)
    out[i] = total = total + u32(activemask()) + climb(i32(seed >> 12 & 3), seed)
    for turn in range(3):
        if seed >> 16 & 7 == turn:
            return
        syncthreads()
        total = total * 7 + u32(ballot(total & 2))
        out[i] = total


@kernel
def numbers(x: Ptr[f32], out: Ptr[i64]) -> None:
    i = blockIdx.x * blockDim.x + threadIdx.x
    value, row = x[i], out + 8 * i
    row[0], row[1], row[2] = i32(value), u32(value), i64(f64(value))
    row[3] = bitcast(u16, f16(value) * f16(3)) if value == value else 0
    row[4] = bitcast(u16, bf16(value)) if value == value else 0
    row[5] = cdiv(i32(value), i32(i) - 3)
    row[6] = bitcast(i64, f64(cdiv(i128(value), i128(i) + 1)))
    row[7] = popc(brev(u64(value))) + clz(u32(value))


@kernel
def scale(values: Ptr[f32], factor: f32, count: i32) -> None:
    i = i32(blockIdx.x * blockDim.x + threadIdx.x)
    assert factor != 0, "the factor is not zero"
    if i < count:
        values[i] = expf(logf(values[i])) * factor


@extern
def getpid() -> i32: ...


@kernel
def host_only(out: Ptr[i32]) -> None:
    out[0] = getpid()
