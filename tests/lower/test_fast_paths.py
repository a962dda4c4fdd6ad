"""Where a fast path's premise fails, results and reports must be those of the plain one."""

import numpy as np
import pytest

import hip2py
from hip2py.lang import (
    Ptr,
    addr,
    atomicAdd,
    atomicMax,
    blockDim,
    blockIdx,
    f32,
    f64,
    i32,
    kernel,
    local,
    shared,
    syncthreads,
    threadIdx,
    u8,
    u64,
)
from hip2py.lower.abi import Options
from hip2py.lower.pipeline import lower_kernel


def lowered(function, block):
    return lower_kernel(function, Options(block, 64, 32), {}.get, [])


@kernel
def by_rows(n: i32, out: Ptr[i32]) -> None:
    x, y = blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y
    out[y * n + x] += y * 1000 + x


@kernel
def by_columns(n: i32, out: Ptr[i32]) -> None:
    x, y = blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y
    out[x * n + y] += x * 1000 + y


@kernel
def names_its_block(n: i32, out: Ptr[i32]) -> None:
    out[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x


@kernel
def skips_columns(n: i32, out: Ptr[i32]) -> None:
    out[blockIdx.x * 8 + threadIdx.x] = 1


@pytest.mark.parametrize(
    ("function", "axis"), [(by_rows, 0), (by_columns, 1), (names_its_block, None), (skips_columns, None)]
)
def test_lanes_span_blocks_only_where_their_edges_mean_nothing(function, axis):
    assert lowered(function, (7, 5, 1)).unit.layout.spans == axis


@pytest.mark.parametrize(("function", "axis"), [(by_rows, 0), (by_columns, 1)])
def test_lanes_that_span_blocks_run_each_thread_once_and_report_it_by_its_own_place(function, axis):
    rows, columns = (55, 63) if axis == 0 else (63, 55)
    out = np.zeros((rows, columns), np.int32)
    function[(9, 11), (7, 5)](columns, out)
    assert np.array_equal(out, np.add.outer(1000 * np.arange(rows), np.arange(columns)))
    thread = r"\(5, 4, 0\)" if axis == 0 else r"\(6, 3, 0\)"
    with pytest.raises(hip2py.KernelFault, match=rf"block \(8, 10, 0\), thread {thread}"):
        function[(9, 11), (7, 5)](columns, out.ravel()[:-2])


def test_a_long_narrow_grid_runs_within_blocks():
    layout, grid = lowered(by_rows, (2, 64, 1)).unit.layout, (1, 3000, 1)
    assert layout.wastes_lanes(grid) and not layout.wastes_lanes((40, 3000, 1))
    out = np.zeros((64 * 3000, 2), np.int32)
    by_rows[grid, (2, 64)](2, out)
    assert np.array_equal(out, np.add.outer(1000 * np.arange(len(out)), np.arange(2)))


@kernel
def running_products(values: Ptr[u64], n: i32, totals: Ptr[u64]) -> None:
    row, total = threadIdx.x * n, u64(1)
    for k in range(n - 1):
        total = total * 3 + values[row + k]
        total = (total ^ total >> 7) * 5 + (total >> 3 | 1) * (total & 6)
        totals[row + k + 1] = total


@pytest.mark.parametrize("in_place", [False, True])
def test_a_row_read_ahead_sees_what_its_thread_writes(in_place):
    assert "load_tiled" in lowered(running_products, (64, 1, 1)).text
    values = np.arange(64 * 20, dtype=np.uint64).reshape(64, 20)
    expected, total = values.copy(), np.ones(64, np.uint64)
    for k in range(19):
        total = total * 3 + (expected if in_place else values)[:, k]
        total = expected[:, k + 1] = (total ^ total >> 7) * 5 + (total >> 3 | 1) * (total & 6)
    totals = values if in_place else values.copy()
    running_products[1, 64](values, 20, totals)
    assert np.array_equal(totals, expected)


@kernel
def row_sums(values: Ptr[f32], n: i32, out: Ptr[f32]) -> None:
    total = f32(0)
    for k in range(n):
        total += values[threadIdx.x * n + k]
    out[threadIdx.x] = total


@kernel
def fill_lists(ends: Ptr[i32], out: Ptr[i32]) -> None:
    k = ends[2 * threadIdx.x]
    while k < ends[2 * threadIdx.x + 1]:
        out[k] = 0
        k += 1


def test_the_last_element_of_a_row_is_checked():
    with pytest.raises(
        hip2py.KernelFault, match=r"(?s)at byte 10236 of the array values.*thread \(63, 0, 0\)"
    ):
        row_sums[1, 64](np.ones(64 * 40 - 1, np.float32), 40, np.zeros(64, np.float32))


def test_a_loop_checked_at_its_ends_reports_the_element_that_overruns():
    assert "walk_fits" in lowered(fill_lists, (64, 1, 1)).text
    ends, memory = np.arange(128, dtype=np.int32) * 3, np.ones(400, np.int32)
    with pytest.raises(hip2py.KernelFault, match="at byte 1520 of the array out"):
        fill_lists[1, 64](ends, memory[:380])
    assert np.array_equal(memory, (np.arange(400) % 6 >= 3) | (np.arange(400) >= 380))


def test_a_loop_may_overwrite_its_own_end():
    cells = np.zeros(128, np.int32)
    cells[:5] = 1, 5, 7, 7, 7
    fill_lists[1, 64](cells[:], cells)
    assert cells[:4].tolist() == [1, 0, 7, 7]


@kernel
def tally(keys: Ptr[i32], counts: Ptr[i32], weights: Ptr[f64]) -> None:
    key = keys[blockIdx.x * blockDim.x + threadIdx.x]
    atomicAdd(addr(counts[key]), 1)
    atomicAdd(addr(weights[key]), 0.5)


@pytest.mark.parametrize("bins", [1, 37, 1 << 19])
def test_additions_that_wait_all_arrive(bins):
    assert "add_later" in lowered(tally, (64, 1, 1)).text
    keys = np.random.default_rng(0).integers(0, bins, 1 << 16, np.int32)
    counts, weights = np.ones(bins + 2, np.int32), np.zeros(bins)
    for _ in range(2):
        tally[keys.size // 64, 64](keys, counts[1:-1], weights)
    expected = np.bincount(keys, minlength=bins)
    assert np.array_equal(counts, 1 + 2 * np.pad(expected, 1)) and np.array_equal(weights, expected)


def test_an_addition_that_would_wait_is_checked():
    keys, counts = np.arange(64, dtype=np.int32), np.zeros(64, np.int32)
    with pytest.raises(hip2py.KernelFault, match="at byte 252 of the array counts"):
        tally[1, 64](keys, counts[:63], np.zeros(64))
    assert counts.tolist() == [1] * 63 + [0]


@kernel
def add_then_read(counts: Ptr[i32], seen: Ptr[i32], out: Ptr[i32]) -> None:
    atomicAdd(addr(counts[threadIdx.x]), 5)
    out[threadIdx.x] = seen[threadIdx.x]


def test_a_thread_reads_its_own_addition_through_another_pointer():
    counts, out = np.zeros((2, 64), np.int32)
    add_then_read[1, 64](counts, counts, out)
    assert out.tolist() == [5] * 64


@kernel
def highest(values: Ptr[f32], best: Ptr[f32], before: Ptr[f32]) -> None:
    before[blockIdx.x] = atomicMax(best, values[blockIdx.x])


def test_an_atomic_maximum_that_changes_nothing_gives_the_old_value():
    values, best, before = np.float32([3, 9, 2, 9]), np.float32([9]), np.zeros(4, np.float32)
    highest[4, 1](values, best, before)
    highest[4, 1](values + 1, best, np.zeros(4, np.float32))
    assert before.tolist() == [9] * 4 and best[0] == 10


@kernel
def sorted_fours(values: Ptr[i32]) -> None:
    own, row = local(i32, 4), values + 4 * threadIdx.x
    for i in range(4):
        own[i] = row[i]
    for i in range(3, 0, -1):
        for j in range(i):
            own[j], own[j + 1] = min(own[j], own[j + 1]), max(own[j], own[j + 1])
    for i in range(4):
        row[i] = own[i]


def test_a_local_that_only_counted_loops_index_becomes_registers():
    assert "'private'" not in lowered(sorted_fours, (64, 1, 1)).text
    values = np.random.default_rng(0).integers(0, 99, (64, 4), np.int32)
    expected = np.sort(values)
    sorted_fours[1, 64](values)
    assert np.array_equal(values, expected)


@kernel
def interleaves(n: i32, pairs: Ptr[i32]) -> None:
    i = i32(threadIdx.x)
    if i < n:
        pairs[2 * i] = i
        pairs[2 * i + 1] = -i


def test_neighbouring_elements_are_stored_as_one_record():
    assert lowered(interleaves, (64, 1, 1)).text.count("store_fields") == 1
    pairs = np.ones(101, np.int32)
    interleaves[1, 64](50, pairs)
    assert pairs.tolist() == [*(sign * i for i in range(50) for sign in (1, -1)), 1]
    with pytest.raises(hip2py.KernelFault, match=r"(?s)at byte 404 of the array pairs.*thread \(50, 0, 0\)"):
        interleaves[1, 64](51, pairs)


@kernel
def takes_tickets(keys: Ptr[i32], tickets: Ptr[i32]) -> None:
    counts = shared(i32, 8)
    if threadIdx.x < 8:
        counts[threadIdx.x] = 0
    syncthreads()
    tickets[threadIdx.x] = atomicAdd(addr(counts[keys[threadIdx.x]]), 1)


def test_atomics_on_shared_memory_give_each_thread_its_own_old_value():
    keys, tickets = np.random.default_rng(0).integers(0, 8, 100, np.int32), np.zeros(100, np.int32)
    takes_tickets[1, 100](keys, tickets)
    assert all(sorted(tickets[keys == key]) == list(range(sum(keys == key))) for key in range(8))
    keys[3] = 8
    with pytest.raises(hip2py.KernelFault, match=r"(?s)counts.*thread \(3, 0, 0\)"):
        takes_tickets[1, 100](keys, tickets)


@kernel
def copies_a_tile(image: Ptr[u8], width: i32, out: Ptr[u8]) -> None:
    tile, q = shared(u8, 8, 18), i32(threadIdx.x)
    tile[q // 18, q % 18] = image[q // 18 * width + q % 18]
    syncthreads()
    out[143 - q] = tile[q // 18, q % 18]


def test_lanes_may_read_across_the_end_of_a_row():
    assert "scatter" not in lowered(copies_a_tile, (144, 1, 1)).text
    image, out = np.random.default_rng(0).integers(0, 256, (8, 100), np.uint8), np.zeros(144, np.uint8)
    copies_a_tile[1, 144](image.ravel()[:718], 100, out)
    assert np.array_equal(out[::-1], image[:, :18].ravel())
    with pytest.raises(hip2py.KernelFault, match=r"(?s)at byte 717 of the array image.*thread \(143, 0, 0\)"):
        copies_a_tile[1, 144](image.ravel()[:717], 100, out)
