"""Random kernels with barriers, divergence and every kind of address, against a thread-by-thread model."""

import math
import os
import random
import runpy
from collections import namedtuple
from itertools import product

import numpy as np
import pytest

SEEDS = range(int(os.environ.get("HIP2PY_TEST_SEEDS", 45)))
BLOCKS = [
    (64, 1, 1),
    (100, 1, 1),
    (16, 6, 1),
    (33, 3, 1),
    (4, 4, 5),
    (1, 40, 1),
    (7, 1, 1),
    (1, 1, 1),
    (96, 1, 1),
]
GRID = (2, 2, 1)
TABLE, SUMS = 1024, 50
VARIABLES = "abcd"
Position = namedtuple("Position", "x y z")
# The kernel's integers wrap by themselves, and the model's `u32` does it for Python's.
MODEL = {
    "u8": lambda x: x % 2**8,
    "u32": lambda x: x % 2**32,
    "u64": lambda x: x % 2**64,
    "i32": lambda x: (x + 2**31) % 2**32 - 2**31,
    "i64": int,
    "cdiv": lambda x, y: abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1),
    "local": lambda element, length: [0] * length,
}


class Writer:
    """Writes a body that is valid both as a kernel and, with `yield` for each barrier, as plain Python."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = 0

    def pick(self, *options):
        return self.random.choice(options)

    def common(self):
        """A value that the whole block agrees on."""
        return self.pick("n", "bx", "by", f"u32({self.random.randrange(9)})", "table[n]", "u32(n + bx)")

    def index(self):
        step, shift = self.pick(1, 1, 2, 3, 5), self.random.randrange(5)
        return self.pick(
            f"t * {step} + {shift}",
            f"{TABLE - 1} - t * {step}",
            "ty * 16 + tx",
            f"(t + n) % {self.pick(8, 24, 'n')}",
            f"t // {self.pick(4, 32, 'n')}",
            "min(t, n)",
            f"t // {self.pick(4, 18)} * {self.pick(4, 18)} + t % {self.pick(4, 18)}",
            f"{self.pick(0, 'n', TABLE - 400)} + t % 200 // 18 * 33 + t % 200 % 18",
            f"t ^ {self.pick(1, 8, 32, 'n')}",
            "t * n // 50",
            f"({self.pick(*VARIABLES)} & {self.pick(7, 31, 63, 255)}) + {self.pick(0, 768, 'n')}",
            f"{self.pick(*VARIABLES)} % {self.pick(3, 100)}",
            "u8(t + 200)",
            "u64(u32(t + n)) * 2",
            self.common(),
            f"{self.value(self.pick(0, 0, 1))} % {TABLE}",
        )

    def value(self, depth=2):
        if depth == 0 or self.random.random() < 0.2:
            return self.pick(*VARIABLES, "t", "t", "tx", "ty", self.common())
        x, y = self.value(depth - 1), self.value(depth - 1)
        number = self.pick(1, 2, 3, 7, 16, 31, 32, 63, 64, 255, 2**31, 2**32 - 32, 2**32 - 1)
        return self.pick(
            f"u32({x} {self.pick(*'+-*^&|')} {y})",
            f"u32({x} {self.pick('+', '-', '*', '&', '//', '%')} {number})",
            f"u32({x} {self.pick('<<', '>>')} {self.random.randrange(8)})",
            f"u32(u64(u32({x} - {number})) >> 20)",
            f"u32(i64(i32({x} + {number})) >> 20)",
            f"u32(cdiv(i32({x} - 40), {self.pick(4, 32, 'i32(n)', 'i32(0 - n)')}))",
            f"u32(u8({x}))",
            f"{self.pick('min', 'max')}({x}, {y})",
            f"({x} if {self.condition(0)} else {y})",
            f"table[{self.index()}]",
            f"u32({self.pick('bytes', 'longs')}[{self.index()}])",
            f"u32(u64({x}) * u64({y}) // {self.pick(1000003, 'u64(n)', f'u64(u32({y} | 1))')})",
            f"own[{x} % 6]",
        )

    def condition(self, depth=1):
        x = self.value(depth)
        simple = self.pick(
            f"{x} & {self.pick(1, 2, 32)} == 0", f"{x} < {self.value(depth)}", f"{x} % 64 < 40"
        )
        return (
            simple
            if depth == 0 or self.random.random() < 0.7
            else f"({simple} {self.pick('and', 'or')} {self.condition(0)})"
        )

    def statements(self, depth, in_step, in_loop):
        """`in_step` means that every thread that has not returned comes here."""
        for _ in range(self.random.randint(1, 4)):
            yield from self.statement(depth, in_step, in_loop)

    def nested(self, header, *context):
        yield header
        yield from ("    " + line for line in self.statements(*context))

    def statement(self, depth, in_step, in_loop):
        kinds = (
            ["assign"] * 3
            + ["own", "out", "return", "walk", "count"]
            + ["if", "if", "for"] * bool(depth)
            + ["leave"] * in_loop
        )
        kind = self.pick(
            *kinds,
            *["exchange", "exchange"] * in_step,
            *["common if", "common for"] * bool(in_step and depth),
        )
        variable = self.pick(*VARIABLES)
        if kind == "assign":
            yield f"{variable} = {self.value()}"
        elif kind == "own":
            yield f"own[{self.value(1)} % 6] = {self.value(1)}"
        elif kind == "out":
            yield f"out[me * 8 + {self.pick(4, 5, f'4 + {self.value(1)} % 4')}] = {self.value(1)}"
        elif kind == "walk":
            yield from self.walk(variable)
        elif kind == "count":
            yield f"add_to(sums, {self.pick('n', 't', self.value(1))} % {SUMS}, {self.value(1)})"
        elif kind == "return":
            yield from (f"if {self.value(1)} % 16 == 5:", f"    out[me * 8] = {variable}", "    return")
        elif kind == "leave":
            yield from (f"if {self.condition()}:", f"    {self.pick('break', 'continue')}")
        elif kind == "exchange":
            yield from (f"tile[t] = {self.value(1)}", "syncthreads()")
            yield from (f"{variable} = tile[({self.index()}) % threads]", "syncthreads()")
        elif kind.endswith("if"):
            common = kind != "if"
            yield from self.nested(
                f"if {self.common() + ' % 2' if common else self.condition()}:", depth - 1, common, in_loop
            )
            if self.random.random() < 0.5:
                yield from self.nested("else:", depth - 1, common, in_loop)
        else:
            common = kind != "for"
            self.counters += 1
            counter = f"k{self.counters}"
            bounds = (
                f"{self.common()} % 4"
                if common
                else self.pick(f"{self.value(1)} % 5", "t, u32(90), n", "u32(3)")
            )
            yield from self.nested(f"for {counter} in range({bounds}):", depth - 1, common, not common)
            yield f"    {variable} = u32({variable} + {counter})"

    def walk(self, variable):
        """A loop along a row of the thread's own, which may end at the table's last element."""
        source, step = self.pick("table", "table", "bytes", "longs"), self.pick(0, 1, 1, 2, 3)
        yield f"start = {self.pick('t * 9', 't * n', self.value(1))} % {TABLE - 110}"
        yield f"start = {self.pick('start', f'u32({TABLE - 111} - start)')}"
        yield f"for step in range({self.pick('n', 'u32(t % 37)', 'u32(3)')}):"
        for field in range(self.pick(1, 1, 2)):
            yield f"    {variable} = u32({variable} * 3 + u32({source}[start + step * {step} + {field}]))"
        if self.random.random() < 0.3:
            yield f"    out[me * 8 + 4 + step % 4] = {variable}"

    def body(self, has_barriers):
        yield from (f"{name} = {self.pick('t', 'n', 'tx', 'table[t]')}" for name in VARIABLES)
        yield from (
            "own = local(u32, 6)",
            "for k in range(6):",
            "    own[k] = u32(t + k)",
            *["tile[t] = t", "syncthreads()"] * has_barriers,
        )
        for _ in range(3):
            yield from self.statements(2, has_barriers, False)
        yield from (f"out[me * 8 + {index}] = {name}" for index, name in enumerate(VARIABLES))


# Where threads share nothing, they know only their place in the grid, and lanes may span blocks.
POSITIONS = {
    True: [
        "tx, ty, bx, by = threadIdx.x, threadIdx.y, blockIdx.x, blockIdx.y",
        "t = (threadIdx.z * blockDim.y + ty) * blockDim.x + tx",
        "me = (by * gridDim.x + bx) * threads + t",
    ],
    False: [
        "x, y = blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y",
        "me = (threadIdx.z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x",
        "t, tx, ty, bx, by = {0}, x, y % 40, u32(n & 1), u32(n >> 1 & 1)",
    ],
}
PARAMETERS = "table: Ptr[u32], bytes: Ptr[u8], longs: Ptr[u64], n: u32, sums: Ptr[u32], out: Ptr[u32]"


def as_kernel(lines, path):
    body = "\n    ".join(lines)
    path.write_text(
        "from hip2py.lang import *\n"
        "@device\ndef add_to(sums: Ptr[u32], i: u32, x: u32) -> None:\n    atomicAdd(addr(sums[i]), x)\n"
        f"@kernel\ndef k({PARAMETERS}) -> None:\n    {body}\n"
    )
    return runpy.run_path(str(path))["k"]


def add_to(sums, index, value):
    sums[index] = (sums[index] + value) % 2**32


def modelled(lines, block, inputs):
    namespace = dict(MODEL, add_to=add_to, blockDim=Position(*block), gridDim=Position(*GRID))
    body = "\n    ".join([*lines, "yield"]).replace("syncthreads()", "yield")
    exec(f"def thread(table, bytes, longs, n, sums, out, tile, blockIdx, threadIdx):\n    {body}", namespace)
    sums, out = [0] * SUMS, [0] * (8 * math.prod(block) * math.prod(GRID))
    for block_index in product(*map(range, GRID)):
        shared = *inputs, sums, out, [0] * 128, Position(*block_index)
        running = [namespace["thread"](*shared, Position(*index)) for index in product(*map(range, block))]
        while running:
            running = [thread for thread in running if next(thread, "ended") is None]
    return sums, out


@pytest.mark.parametrize("seed", SEEDS)
def test_lanes_agree_with_threads(seed, tmp_path):
    block, n, has_barriers = BLOCKS[seed % len(BLOCKS)], 20 + seed % 17, seed % 5 < 3
    positions = [line.format("xy"[seed // 5 % 2]) for line in POSITIONS[has_barriers]]
    lines = [f"threads = {math.prod(block)}", *positions, *Writer(seed).body(has_barriers)]
    table = np.random.default_rng(seed).integers(0, 2**32, TABLE, np.uint32) >> np.uint32(seed % 2 * 26)
    table[n] %= TABLE
    tables = table, table.astype(np.uint8), table * np.uint64(2**31 + 1)
    expected = modelled(lines, block, [*(each.tolist() for each in tables), n])
    sums, out = (np.zeros(len(each), np.uint32) for each in expected)
    lines = ["tile = shared(u32, 128)"] * has_barriers + lines
    as_kernel(lines, tmp_path / "kernel.py")[GRID, block](*tables, n, sums, out)
    assert (sums.tolist(), out.tolist()) == expected
