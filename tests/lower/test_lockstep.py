"""Threads of one wavefront may pass values through memory with neither a barrier nor `volatile`."""

import numpy as np
import pytest

from hip2py.lang import Ptr, blockDim, blockIdx, f32, i32, kernel, shared, syncthreads, threadIdx
from hip2py.lower.abi import Options
from hip2py.lower.pipeline import lower_kernel


@kernel
def first_thread_gathers(cells: Ptr[i32], n: i32, out: Ptr[i32]) -> None:
    t = threadIdx.x
    if t < 64:
        cells[t * 37 % 64] = t
    if t == 0:
        for k in range(n):
            out[cells[k]] = k


@pytest.mark.parametrize("block", [64, 100, 256])
def test_a_thread_reads_what_later_ones_wrote(block):
    cells, out = np.zeros((2, 64), np.int32)
    first_thread_gathers[1, block](cells, 64, out)
    assert np.array_equal(out, np.arange(64) * 37 % 64)


@kernel
def reverses(cells: Ptr[i32]) -> None:
    t = threadIdx.y * blockDim.x + threadIdx.x
    if t < 64:
        cells[63 - t] = cells[t]


@pytest.mark.parametrize("block", [64, 128, (8, 8), (16, 4), (12, 9), (64, 2)])
def test_all_read_before_any_writes(block):
    cells = np.arange(64, dtype=np.int32)
    reverses[1, block](cells)
    assert np.array_equal(cells, np.arange(64)[::-1])


@kernel
def sums_the_last_wave(values: Ptr[i32], out: Ptr[i32]) -> None:
    part, t = shared(i32, 128), threadIdx.x
    part[t] = values[t]
    syncthreads()
    step = 64
    while step:
        if t < step:
            part[t] += part[t + step]
        step //= 2
    if t == 0:
        out[0] = part[0]


def test_a_reduction_may_end_without_barriers():
    out = np.zeros(1, np.int32)
    sums_the_last_wave[1, 128](np.arange(128, dtype=np.int32), out)
    assert out[0] == sum(range(128))


@kernel
def updates_its_own(records: Ptr[f32], planes: Ptr[f32], n: i32) -> None:
    i = blockIdx.x * blockDim.x + threadIdx.x
    if i % 2:
        records[i] = 1
    planes[i] += records[i]
    planes[i + n] *= 2


@pytest.mark.parametrize("lanes", [8, 16, 32])
def test_only_kernels_that_may_exchange_are_held_to_wavefronts(lanes):
    def width(function):
        return lower_kernel(function, Options((256, 1, 1), 64, lanes), {}.get, []).unit.layout.width

    assert width(updates_its_own) == lanes
    assert {width(each) for each in (first_thread_gathers, reverses, sums_the_last_wave)} == {64}


@kernel
def jumps_pointers(links: Ptr[i32]) -> None:
    t = threadIdx.x
    for _ in range(3):
        links[t] = links[links[t]]


def test_one_wavefront_keeps_in_step_where_data_choose_the_place():
    links = np.maximum(np.arange(64, dtype=np.int32) - 1, 0)
    jumps_pointers[1, 64](links)
    assert np.array_equal(links, np.maximum(np.arange(64) - 8, 0))


@kernel
def sorts_without_barriers(values: Ptr[i32]) -> None:
    cells, t = shared(i32, 64), threadIdx.x
    if t < 64:
        cells[t] = values[t]
    syncthreads()
    for turn in range(64):
        low = 2 * t + turn % 2
        if low < 63 and cells[low] > cells[low + 1]:
            cells[low], cells[low + 1] = cells[low + 1], cells[low]
    syncthreads()
    if t < 64:
        values[t] = cells[t]


def test_swaps_in_a_loop_keep_in_step():
    values = np.arange(64, 0, -1, dtype=np.int32)
    sorts_without_barriers[1, 128](values)
    assert values.tolist() == list(range(1, 65))
