"""Kernels written by hand, and what docs/language.md promises of them."""

from __future__ import annotations

import runpy
from typing import TypeVar

import numpy as np
import pytest

import hip2py
from hip2py.lang import (
    Array,
    Func,
    Ptr,
    Ref,
    Struct,
    addr,
    atomic_load,
    atomic_store,
    atomicAdd,
    atomicCAS,
    bits,
    blockDim,
    blockIdx,
    cdiv,
    cmod,
    device,
    device_var,
    dynamic_shared,
    f32,
    f64,
    free,
    gridDim,
    i32,
    i64,
    kernel,
    local,
    malloc,
    shared,
    syncthreads,
    syncthreads_count,
    threadIdx,
    u8,
    u32,
    u64,
)
from hip2py.lower.listing import lowered_source

T = TypeVar("T")


class Pair(Struct):
    low: i32 = bits(4)
    high: u32 = bits(12)
    scale: f32

    @device
    def total(self) -> f32:
        return (self.low + i32(self.high)) * self.scale


@device
def swap(a: Ref[T], b: Ref[T]) -> None:
    a[0], b[0] = b[0], a[0]


@device
def twice(x: i32) -> i32:
    return 2 * x


@device
def factorial(x: i32) -> i32:
    return 1 if x < 2 else x * factorial(x - 1)


choices = device_var(Func[[i32], i32], 2, init=[twice, factorial])


@kernel
def features(out: Ptr[f64]) -> None:
    t = i32(threadIdx.x)
    x, y = f32(t), f32(10)
    swap(x, y)
    steps: Array[i32, 4] = [1, 10, 100]
    row = out + 4 * t
    row[0] = x - y
    row[1] = Pair(-3, t, scale=0.5).total()
    row[2] = choices[t % 2](t)
    for k in range(3, -1, -1):
        if steps[k] and steps[k] <= t:
            row[3] = k
            break
    else:
        row[3] = -1


def test_structs_references_and_function_pointers():
    out = np.zeros((12, 4))
    features[1, 12](out)
    assert out[[0, 5, 11]].tolist() == [[10, -1.5, 0, -1], [5, 1, 120, 0], [-1, 4, 39916800, 1]]


@kernel
def divisions(x: Ptr[i32], by: i32, each: Ptr[i32], out: Ptr[i64]) -> None:
    t = threadIdx.x
    row = out + 8 * t
    row[0], row[1], row[2], row[3] = x[t] // by, x[t] % by, cdiv(x[t], by), cmod(x[t], by)
    row[4], row[5], row[6] = u32(x[t]) // u32(by), cdiv(x[t], each[t]), i64(x[t]) * 3 // i64(each[t])


@pytest.mark.parametrize("by", [1, -2, 3, 7, -49, 1000003, 2**31 - 1, -(2**31)])
def test_division_is_exact(by):
    random = np.random.default_rng(0)
    x = np.concatenate([random.integers(-(2**31), 2**31, 200), np.arange(-28, 28) * by]).astype(np.int32)
    each = (random.integers(1, 2**31, 256) >> random.integers(0, 31, 256) | 1).astype(np.int32)
    out = np.zeros((256, 8), np.int64)
    divisions[1, 256](x, by, each, out)
    wide = x.astype(np.int64)
    rest, own_rest = np.fmod(wide, by), np.fmod(wide, each)
    expected = [
        wide // by,
        wide % by,
        (wide - rest) // by,
        rest,
        wide % 2**32 // (by % 2**32),
        (wide - own_rest) // each,
        wide * 3 // each,
    ]
    assert np.array_equal(out[:, :7].T, expected)


@kernel
def long_divisions(x: Ptr[u64], y: Ptr[u64], out: Ptr[u64]) -> None:
    t = blockIdx.x * blockDim.x + threadIdx.x
    row = out + 5 * t
    row[0], row[1], row[2] = x[t] // y[t], x[t] % y[blockIdx.x], x[t] % 1000000007
    row[3], row[4] = cdiv(i64(x[t]), i64(y[t])), cmod(i64(x[t]), -10)


def test_division_of_64_bits_is_exact():
    random, count = np.random.default_rng(0), 1 << 14
    x, y = random.integers(0, 2**64, (2, count), np.uint64) >> random.integers(0, 64, (2, count), np.uint64)
    y[::7], x[::11] = ~y[::7], 2**64 - 1
    y[y == 0] = 1
    # Just on a multiple, and just under one.
    x[::2] = x[::2] // y[::2] * y[::2] - (np.arange(0, count, 2) % 4 == 0)
    out = np.zeros((count, 5), np.uint64)
    long_divisions[count // 64, 64](x, y, out)
    signed, by = x.view(np.int64), y.view(np.int64)
    quotient = (signed - np.fmod(signed, by)) // by
    expected = [x // y, x % y[: count // 64].repeat(64), x % 1000000007, quotient, np.fmod(signed, -10)]
    assert np.array_equal(out.T, [each.view(np.uint64) for each in expected])


def test_division_by_zero_does_not_trap():
    out = np.zeros((64, 8), np.int64)
    divisions[1, 64](np.full(64, -(2**31), np.int32), 0, np.array([0, -1] * 32, np.int32), out)
    assert out[1, 6] == 3 * 2**31


@kernel
def previous(values: Ptr[u8], out: Ptr[u8]) -> None:
    i = threadIdx.x
    if i > 0:
        out[i] = values[i - 1]


def test_an_idle_lane_may_have_a_wrapped_index():
    out = np.zeros(64, np.uint8)
    previous[1, 64](np.arange(1, 64, dtype=np.uint8), out)
    assert out.tolist() == list(range(64))


@device
def halve(part: Ptr[i32], count: u32) -> None:
    if count > 1:
        syncthreads()
        if threadIdx.x < count // 2:
            part[threadIdx.x] += part[threadIdx.x + count // 2]
        halve(part, count // 2)


@kernel
def recursive_sum(out: Ptr[i32]) -> None:
    part = dynamic_shared(i32)
    part[threadIdx.x] = threadIdx.x
    halve(part, 128)
    out[1] = syncthreads_count(threadIdx.x % 3 == 0)
    if threadIdx.x == 0:
        out[0] = part[0]


def test_a_barrier_in_a_recursive_function():
    out = np.zeros(2, np.int32)
    recursive_sum[1, 128, 512](out)
    assert out.tolist() == [sum(range(128)), 43]


@kernel
def waits(arrived: Ptr[u32], out: Ptr[u32]) -> None:
    flag = shared(u32)
    if threadIdx.x == 0:
        flag[0] = 0
    syncthreads()
    if threadIdx.x == 0:
        while not atomic_load(flag):
            pass
        out[blockIdx.x] = flag[0]
    elif threadIdx.x == 127:
        atomicAdd(arrived, 1)
        while atomic_load(arrived) < gridDim.x:
            pass
        atomic_store(flag, 7)


def test_threads_may_wait_for_later_wavefronts_and_later_blocks():
    out = np.zeros(20, np.uint32)
    waits[20, 128](np.zeros(1, np.uint32), out)
    assert out.tolist() == [7] * 20


@kernel
def strays(which: i32, index: i32, out: Ptr[i32]) -> None:
    own = local(i32, 4)
    mixed = Pair()
    tile = shared(i32, 8)
    heap = Ptr[i32](malloc(16))
    match which:
        case 0:
            own[index] = 1
            out[0] = own[threadIdx.x % 4]
        case 1:
            Ptr[u8](addr(mixed))[index * 2] = 1
            out[0] = mixed.scale
        case 2:
            tile[index * 2 * threadIdx.x] = 1
        case 3:
            heap[index] = 1
        case 4:
            Ptr[i32](u64(index) << 44)[0] = 1
        case 5:
            free(heap + 1)
    free(heap)


@pytest.mark.parametrize(
    ("which", "words"),
    list(
        enumerate(
            [
                r"out-of-bounds: write of 4 bytes outside the local own \(16 bytes\)",
                r"out-of-bounds: write of 1 byte outside the local mixed \(8 bytes\)",
                r"(?s)out-of-bounds: write of 4 bytes at byte 32 of the shared tile.*thread \(1, 0, 0\)",
                "out-of-bounds: write of 4 bytes at byte 16 of an object of 16 bytes",
                "invalid-pointer: write of 4 bytes at 0x400000000000",
                "invalid-free",
            ]
        )
    ),
)
def test_a_stray_access_raises_with_its_line(which, words):
    with pytest.raises(hip2py.KernelFault, match=words) as raised:
        strays[1, 64](which, 4, np.zeros(1, np.int32))
    assert raised.value.finding.location.file == __file__


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("x = p[0] / 2", "/ does not apply to i32 and i32; use // or cdiv"),
        ("x = y + 1", "y is not defined"),
        ("p[0.5] = 1", "an index must be an integer"),
        ("print(p[0])", "a kernel cannot call print"),
        ("x = [i for i in range(3)]", "cannot use this kind of expression"),
        ("q: Ptr[f32] = p", r"expected Ptr\[f32\], not Ptr\[i32\]"),
        ("big = local(i32, 1 << 20); big[p[0]] = 1; p[1] = big[p[2]]", "passes the limit of 512 KiB"),
    ],
)
def test_a_mistake_is_reported_at_its_line(statement, words, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(f"from hip2py.lang import *\n@kernel\ndef k(p: Ptr[i32]) -> None:\n    {statement}\n")
    with pytest.raises(hip2py.Hip2pyError, match=rf"mine\.py:4:\d+: error: .*{words}"):
        runpy.run_path(str(path))["k"][1, 1](np.zeros(4, np.int32))


def test_the_lowered_listing_keeps_common_values_scalar():
    text = lowered_source({"previous": previous}, 64)
    compile(text, "lowered", "exec")
    assert "while group < " in text and "gather" not in text and "scatter" not in text


@kernel
def reverse_ranks(out: Ptr[u32]) -> None:
    ranks = shared(u32, 1024)
    rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x
    count = blockDim.x * blockDim.y * blockDim.z
    ranks[rank] = threadIdx.x + 1000 * threadIdx.y + 1000000 * threadIdx.z
    syncthreads()
    out[blockIdx.x * count + rank] = ranks[count - 1 - rank]


def test_many_shapes_of_block():
    for block in [(x, 1, 1) for x in (*range(1, 80, 7), 1024)] + [
        (3, 5, 7),
        (32, 32, 1),
        (1, 1, 9),
        (17, 2, 1),
    ]:
        z, y, x = np.indices(block[::-1]).reshape(3, -1)
        out = np.zeros(2 * x.size, np.uint32)
        reverse_ranks[2, block](out)
        assert np.array_equal(out, np.tile((x + 1000 * y + 1000000 * z)[::-1], 2))


@kernel
def under_lock(lock: Ptr[u32], total: Ptr[u64]) -> None:
    if threadIdx.x == 0:
        while atomicCAS(lock, 0, 1):
            pass
        total[0] += blockIdx.x
        atomic_store(lock, 0)


def test_many_blocks_may_queue_for_a_lock():
    total = np.zeros(1, np.uint64)
    under_lock[50_000, 64](np.zeros(1, np.uint32), total)
    assert total[0] == sum(range(50_000))


@kernel
def row_sums(starts: Ptr[i32], columns: Ptr[i32], x: Ptr[f32], out: Ptr[f32]) -> None:
    row = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x
    total = f32(0)
    for k in range(starts[row], starts[row + 1]):
        total += x[columns[k]]
    out[row] = total


def test_ragged_rows():
    starts = np.cumsum(np.arange(193) % 7, dtype=np.int32)
    columns, x, out = (
        np.arange(starts[-1], dtype=np.int32) % 50,
        np.arange(50, dtype=np.float32),
        np.zeros(192, np.float32),
    )
    row_sums[2, (32, 3)](starts, columns, x, out)
    assert out.tolist() == [columns[start:end].sum() for start, end in zip(starts, starts[1:], strict=False)]
    columns[starts[40]] = 50
    with pytest.raises(hip2py.KernelFault, match=r"(?s)array x.*thread \(8, 1, 0\)"):
        row_sums[2, (32, 3)](starts, columns, x, out)


def test_a_call_may_have_many_arguments(tmp_path, capfd):
    path = tmp_path / "many.py"
    call = f"printf({'%d ' * 40!r}, {', '.join(f'threadIdx.x + {n}' for n in range(40))})"
    path.write_text(f"from hip2py.lang import *\n@kernel\ndef k() -> None:\n    {call}\n")
    runpy.run_path(str(path))["k"][1, 2]()
    assert capfd.readouterr().out.split() == [str(n + t) for t in range(2) for n in range(40)]


class Record(Struct):
    cells: Array[i32, 12]


@kernel
def shift_cells(records: Ptr[Record], count: u32) -> None:
    if threadIdx.x < count:
        old = records[threadIdx.x]
        new = old
        new.cells[0], new.cells[11] = old.cells[11], old.cells[0]
        records[threadIdx.x] = new


@pytest.mark.parametrize("count", [64, 45])
def test_records_move_whole(count):
    cells = np.arange(count * 12, dtype=np.int32).reshape(count, 12)
    expected = cells[:, [11, *range(1, 11), 0]]
    shift_cells[1, 64](cells, count)
    assert np.array_equal(cells, expected)
