"""Each benchmark's launch, inputs and expected result. kernels/NAME.hip and NAME.cl hold its code."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Group = Literal["compute", "memory", "launch"]
f32, i32 = np.float32, np.int32


class Job(NamedTuple):
    grid: tuple[int, int]
    block: tuple[int, int]
    arguments: list  # arrays and NumPy scalars; the kernel's result is in the last
    expected: np.ndarray
    every: int = 1  # `expected` holds only every so-manyth element, where all would take too long
    tolerance: float = 1e-4  # for floats, as a share of the largest expected value
    outliers: float = 0  # the share of elements that may differ, where rounding changes a loop's length

    def accepts(self, result: np.ndarray) -> bool:
        expected = self.expected.ravel()
        limit = self.tolerance * np.abs(expected).max() if result.dtype.kind == "f" else 0
        close = np.abs(result[:: self.every].astype(np.float64) - expected) <= limit
        return bool(np.count_nonzero(~close) <= self.outliers * close.size)


class Benchmark(NamedTuple):
    name: str
    group: Group
    job: Callable[[], Job]


BENCHMARKS: list[Benchmark] = []


def benchmark(group: Group) -> Callable[[Callable[[], Job]], Callable[[], Job]]:
    def register(job: Callable[[], Job]) -> Callable[[], Job]:
        BENCHMARKS.append(Benchmark(job.__name__, group, job))
        return job

    return register


def uniform(shape: int | tuple[int, ...], seed: int = 0, dtype: type = f32) -> np.ndarray:
    return np.random.default_rng(seed).random(shape, dtype)


def integers(limit: int, count: int, dtype: type = i32) -> np.ndarray:
    return np.random.default_rng(0).integers(0, limit, count, dtype)


def line(threads: int, block: int = 256) -> tuple[tuple[int, int], tuple[int, int]]:
    return (math.ceil(threads / block), 1), (block, 1)


def square(side: int, width: int, height: int) -> tuple[tuple[int, int], tuple[int, int]]:
    return (math.ceil(side / width), math.ceil(side / height)), (width, height)


@benchmark("compute")
def nbody() -> Job:
    n, every = 16384, 127
    points = uniform((3, n))
    gaps = points[:, None, :].astype(float) - points[:, ::every, None]
    expected = (gaps * ((gaps**2).sum(0) + 1e-3) ** -1.5).sum((0, 2))
    return Job(*line(n), [*points, i32(n), np.zeros(n, f32)], expected, every)


@benchmark("compute")
def mandelbrot() -> Job:
    n, every = 2048, 101
    i = np.arange(0, n * n, every)
    c = (i % n * (3 / n) - 2) + 1j * (i // n * (3 / n) - 1.5)
    z, steps = np.zeros_like(c), np.zeros(c.size, i32)
    for _ in range(256):
        inside = np.abs(z) < 2
        z[inside] = z[inside] ** 2 + c[inside]
        steps += inside
    return Job(*line(n * n), [i32(n), np.zeros(n * n, i32)], steps, every, outliers=0.005)


def matmul(n: int, side: int) -> Job:
    a, b = uniform((2, n, n))
    return Job(*square(n, side, side), [a, b, i32(n), np.zeros_like(a)], a @ b)


@benchmark("compute")
def matmul_tiled() -> Job:
    return matmul(1024, 32)


@benchmark("compute")
def matmul_naive() -> Job:
    return matmul(600, 16)


def block_sums(n: int) -> Job:
    values = uniform(n)
    return Job(*line(n), [values, np.zeros(n // 256, f32)], values.reshape(-1, 256).sum(1))


@benchmark("compute")
def reduce_barrier() -> Job:
    return block_sums(1 << 24)


@benchmark("compute")
def reduce_shuffle() -> Job:
    return block_sums(1 << 23)


@benchmark("compute")
def convolution() -> Job:
    n = 1536
    image, weights = uniform((n, n)), uniform((7, 7), 1)
    padded = np.pad(image, 3)
    expected = sum(padded[y : y + n, x : x + n] * weights[y, x] for y, x in np.ndindex(7, 7))
    return Job(*square(n, 16, 16), [image, weights, i32(n), np.zeros_like(image)], expected)


@benchmark("compute")
def scan() -> Job:
    values = integers(1000, 1 << 22)
    return Job(*line(values.size), [values, np.zeros_like(values)], values.reshape(-1, 256).cumsum(1))


@benchmark("compute")
def bitonic_sort() -> Job:
    keys = integers(1 << 30, 1 << 20)
    return Job(*line(keys.size), [keys, np.zeros_like(keys)], np.sort(keys.reshape(-1, 256)))


@benchmark("compute")
def histogram() -> Job:
    data = integers(256, 1 << 23, np.uint8)
    return Job(*line(1 << 16), [data, i32(data.size), np.zeros(256, i32)], np.bincount(data))


@benchmark("compute")
def black_scholes() -> Job:
    n, every = 1 << 22, 101
    inputs = uniform((3, n)) * f32([[25], [99], [9]]) + f32([[5], [1], [0.25]])
    price, strike, years = inputs[:, ::every].astype(float)
    spread = 0.3 * np.sqrt(years)
    d1 = (np.log(price / strike) + 0.065 * years) / spread
    normal = np.vectorize(lambda d: 0.5 * math.erfc(-d / math.sqrt(2)))
    expected = price * normal(d1) - strike * np.exp(-0.02 * years) * normal(d1 - spread)
    return Job(*line(n), [*inputs, np.zeros(n, f32)], expected, every)


@benchmark("compute")
def fourier_double() -> Job:
    x, terms, every = uniform(1 << 17, dtype=np.float64), 32, 31
    angles = np.outer(np.arange(1, terms + 1), x[::every])
    expected = (np.sin(angles) * np.exp(-0.1 * angles)).sum(0)
    return Job(*line(x.size, 128), [x, i32(terms), np.zeros_like(x)], expected, every, 1e-13)


@benchmark("compute")
def hash() -> Job:
    n, rounds, every = 1 << 20, 64, 31
    h = i = np.arange(0, n, every, np.uint32)
    for k in range(rounds):
        h = (h ^ h >> 15) * 0x2545F491 + k
        h = (h << 13 | h >> 19) ^ i
    return Job(*line(n), [i32(rounds), np.zeros(n, np.uint32)], h, every)


@benchmark("compute")
def collatz() -> Job:
    n, every = 1 << 19, 31
    x = np.arange(1, n + 1, every)
    steps = np.zeros(x.size, i32)
    while (going := x != 1).any():
        x = np.where(going, np.where(x & 1, 3 * x + 1, x >> 1), 1)
        steps += going
    return Job(*line(n, 64), [np.zeros(n, i32)], steps, every)


@benchmark("compute")
def median() -> Job:
    n = 1024
    image = uniform((n + 2, n + 2))
    expected = np.sort(sliding_window_view(image, (3, 3)).reshape(-1, 9))[:, 4]
    return Job(*square(n, 32, 8), [image, i32(n), np.zeros(n * n, f32)], expected, tolerance=0)


@benchmark("compute")
def springs_float3() -> Job:
    n, every = 8192, 61
    points = uniform((n, 3))
    gaps = points.astype(float) - points[::every, None]
    forces = (gaps / ((gaps**2).sum(2, keepdims=True) + 0.1)).sum(1)
    return Job(*line(n, 128), [points, i32(n), np.zeros(n, f32)], (forces**2).sum(1), every)


@benchmark("compute")
def coulomb() -> Job:
    n, every = 500, 61
    atoms, (y, x) = uniform((300, 4)), np.divmod(np.arange(0, n * n, every)[:, None], n)
    squares = (x / n - atoms[:, 0]) ** 2 + (y / n - atoms[:, 1]) ** 2 + (atoms[:, 2] + 0.1) ** 2
    arguments = [atoms, i32(len(atoms)), i32(n), np.zeros(n * n, f32)]
    return Job(*square(n, 16, 16), arguments, (atoms[:, 3] / np.sqrt(squares)).sum(1), every)


@benchmark("compute")
def life_tiled() -> Job:
    n = 1024
    cells = alive = integers(2, n * n, np.uint8).reshape(n // 16, 16, n // 16, 16)
    for _ in range(8):
        around = sum(np.roll(alive, (y - 1, x - 1), (1, 3)) for y, x in np.ndindex(3, 3)) - alive
        alive = ((around == 3) | (alive == 1) & (around == 2)).astype(np.uint8)
    return Job(*square(n, 16, 16), [cells, i32(n), np.zeros_like(cells)], alive)


@benchmark("compute")
def radix_sort() -> Job:
    keys = integers(256, 1 << 19)
    return Job(*line(keys.size, 128), [keys, np.zeros_like(keys)], np.sort(keys.reshape(-1, 128)))


@benchmark("compute")
def xtea() -> Job:
    key, words = integers(1 << 32, 4, np.uint32), integers(1 << 32, 1 << 21, np.uint32)
    left, right, total = words[::2], words[1::2], 0
    for _ in range(32):
        left = left + ((right << 4 ^ right >> 5) + right ^ (total + int(key[total & 3])) % 2**32)
        total = (total + 0x9E3779B9) % 2**32
        right = right + ((left << 4 ^ left >> 5) + left ^ (total + int(key[total >> 11 & 3])) % 2**32)
    return Job(*line(left.size), [key, words], np.column_stack([left, right]))


@benchmark("compute")
def kepler() -> Job:
    angle, eccentricity = uniform((2, 1 << 19), dtype=np.float64) * [[3], [0.9]]
    mean = angle - eccentricity * np.sin(angle)
    return Job(*line(mean.size, 128), [mean, eccentricity, np.zeros_like(mean)], angle, tolerance=1e-12)


@benchmark("compute")
def layer_norm() -> Job:
    rows = uniform((8192, 500))
    expected = (rows - rows.mean(1, keepdims=True)) / rows.std(1, keepdims=True)
    return Job(*line(len(rows) * 96, 96), [rows, i32(500), np.zeros_like(rows)], expected)


@benchmark("compute")
def block_transform() -> Job:
    n = 2048
    image, basis = uniform((n // 8, 8, n // 8, 8)), uniform((8, 8), 1)
    expected = np.einsum("yj,ajbk,xk->aybx", basis, image, basis, optimize=True)
    return Job(*square(n, 8, 8), [image, basis, i32(n), np.zeros_like(image)], expected)


@benchmark("compute")
def nearest_centre() -> Job:
    points, centres, every = uniform((1 << 16, 34)), uniform((20, 34), 1), 31
    expected = ((points[::every, None] - centres) ** 2).sum(2).min(1)
    return Job(
        *line(len(points)), [points, centres, i32(34), i32(20), np.zeros(len(points), f32)], expected, every
    )


@benchmark("memory")
def saxpy() -> Job:
    x, y = uniform((2, 1 << 24))
    return Job(*line(x.size), [x, y], 2 * x + y)


@benchmark("memory")
def stencil_2d() -> Job:
    n = 4000
    grid = uniform((n, n))
    expected = np.pad(0.25 * (grid[1:-1, :-2] + grid[1:-1, 2:] + grid[:-2, 1:-1] + grid[2:, 1:-1]), 1)
    return Job(*square(n, 16, 16), [grid, i32(n), np.zeros_like(grid)], expected)


@benchmark("memory")
def stencil_3d() -> Job:
    n = 200
    grid = uniform((n, n, n))
    around = sum(np.roll(grid, shift, axis) for shift in (-1, 1) for axis in range(3))
    expected = np.pad((around - 6 * grid)[1:-1, 1:-1, 1:-1], 1)
    return Job(*square(n, 24, 5), [grid, i32(n), np.zeros_like(grid)], expected)


@benchmark("memory")
def transpose() -> Job:
    n = 4000
    matrix = uniform((n, n))
    return Job((n // 32, n // 32), (32, 8), [matrix, i32(n), np.zeros_like(matrix)], matrix.T, tolerance=0)


@benchmark("memory")
def sparse_matvec() -> Job:
    n = 1 << 19
    starts = np.concatenate([[0], np.cumsum(integers(24, n) + 1)]).astype(i32)
    columns, values, x = integers(n, starts[-1]), uniform(starts[-1]), uniform(n, 1)
    expected = np.add.reduceat(values * x[columns], starts[:-1])
    return Job(*line(n, 128), [starts, columns, values, x, np.zeros(n, f32)], expected)


@benchmark("memory")
def grayscale() -> Job:
    n = 1 << 23
    rgb = integers(256, 3 * n, np.uint8)
    expected = rgb.reshape(n, 3) @ np.uint16([77, 150, 29]) >> 8
    return Job(*line(n, 100), [rgb, i32(n), np.zeros(n, np.uint8)], expected)


@benchmark("memory")
def particles() -> Job:
    state, step = uniform((1 << 21, 6)), f32(0.01)
    expected = state.copy()
    expected[:, 5] -= 9.8 * step
    expected[:, :3] += expected[:, 3:] * step
    return Job(*line(len(state)), [step, state], expected)


@benchmark("memory")
def triad_strided() -> Job:
    a, b = uniform((2, 1 << 22), dtype=np.float64)
    return Job(*line(120 * 256), [a, b, i32(a.size), np.zeros_like(a)], a + 3 * b, tolerance=1e-14)


@benchmark("memory")
def matvec_rows() -> Job:
    n = 4096
    matrix, x = uniform((n, n)), uniform(n, 1)
    return Job(*line(n, 128), [matrix, x, i32(n), np.zeros(n, f32)], matrix @ x)


@benchmark("memory")
def large_records() -> Job:
    cells = uniform((1 << 20, 2, 8))
    expected = cells.copy()
    expected[:, 0] += 0.5 * cells[:, 1]
    return Job(*line(len(cells)), [cells], expected)


@benchmark("memory")
def blend_bytes() -> Job:
    a, b = integers(256, 1 << 25, np.uint8).reshape(2, -1)
    return Job(*line(a.size), [a, b, np.zeros_like(a)], (a.astype(np.uint16) + b) // 2)


@benchmark("memory")
def binary_search() -> Job:
    table, keys = np.arange(0, 3 << 18, 3, dtype=i32), integers(3 << 18, 1 << 19)
    return Job(
        *line(keys.size), [table, i32(table.size), keys, np.zeros_like(keys)], table.searchsorted(keys)
    )


@benchmark("memory")
def chunk_sums() -> Job:
    values = integers(100, 1 << 24)
    return Job(
        *line(values.size // 64), [values, np.zeros(values.size // 64, i32)], values.reshape(-1, 64).sum(1)
    )


@benchmark("memory")
def embedding() -> Job:
    table, chosen = uniform((30000, 100)), integers(30000, 80000)
    total = chosen.size * 100
    return Job(
        *line(total), [table, chosen, i32(100), i32(total), np.zeros(total, f32)], table[chosen], tolerance=0
    )


@benchmark("memory")
def rotate_rgb() -> Job:
    n = 2000
    image = integers(256, 3 * n * n, np.uint8).reshape(n, n, 3)
    return Job(*square(n, 20, 10), [image, i32(n), np.zeros_like(image)], np.rot90(image))


@benchmark("memory")
def count_edges() -> Job:
    ends = integers(1 << 20, 1 << 22)
    return Job(*line(ends.size // 2), [ends, np.zeros(1 << 20, i32)], np.bincount(ends, minlength=1 << 20))


@benchmark("memory")
def find_roots() -> Job:
    nodes = np.arange(1 << 20, dtype=i32)
    roots = parents = np.where(nodes < 100, nodes, nodes * uniform(nodes.size)).astype(i32)
    while (parents[roots] != roots).any():
        roots = parents[roots]
    return Job(*line(nodes.size), [parents, np.zeros_like(parents)], roots)


@benchmark("memory")
def add_small() -> Job:
    a, b = uniform((2, 50000))
    return Job(*line(a.size), [a, b, i32(a.size), np.zeros_like(a)], a + b)


@benchmark("launch")
def empty() -> Job:
    return Job(*line(1, 1), [np.zeros(1, i32)], np.zeros(1))
