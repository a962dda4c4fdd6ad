"""Seeded random functions give the same results in a kernel as when clang compiles them for the host.

The generator writes nothing whose result C++ leaves undefined. HIP2PY_TEST_SEEDS=N tries N seeds of each kind.
"""

import os
import random
from pathlib import Path

import pytest
from commands import output_of

CASES = Path(__file__).parent.parent / "cases"
SEEDS = range(int(os.environ.get("HIP2PY_TEST_SEEDS", "2")))
FUNCTIONS = 8
INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]

PROGRAM = """
#include "checked.h"
#pragma clang fp contract(off)

template <class T> __host__ __device__ uint64_t bits_of(T x) {
  return x != x ? 1 : __builtin_bit_cast(uint64_t, double(x));
}

FUNCTIONS

const int THREADS = 200;

// Lowering treats a value that is random, one that follows the thread and one that all threads share differently.
template <uint64_t (*Function)(uint64_t, int, int)> __global__ void apply(uint64_t* results, int common) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < THREADS) results[i] = Function(results[i], i, common);
}

template <uint64_t (*Function)(uint64_t, int, int)> void compare(const char* name) {
  uint64_t* results = managed<uint64_t>(THREADS);
  for (int common : {0, 5, -77}) {
    for (int i = 0; i < THREADS; ++i) results[i] = scramble(i) >> i % 4 * 20;
    apply<Function><<<3, 80>>>(results, common);
    finish();
    for (int i = 0; i < THREADS; ++i) {
      if (results[i] == Function(scramble(i) >> i % 4 * 20, i, common)) continue;
      printf("%s differs in thread %d with %d\\n", name, i, common);
      return;
    }
  }
  printf("%s agrees\\n", name);
}

int main() { CALLS }
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.labels = 0

    def integer(self, depth):
        if depth == 0:
            constant = self.pick([0, 1, 2, 3, 7, 31, 127, 255, -1, -128, 65535, 2**31 - 1, 2**32 + 5])
            return self.pick(["a", "b", "c", "d", "index", "common", f"({constant})"])
        x, y = self.integer(depth - 1), self.integer(self.random.randrange(depth))
        bits = self.pick([32, 64])
        unsigned, either = f"uint{bits}_t", f"{self.pick(['', 'u'])}int{bits}_t"
        return self.pick(
            [
                f"{either}({unsigned}({x}) {self.pick('+-*')} {unsigned}({y}))",
                f"{either}({unsigned}({x}) {self.pick('+-')} {self.random.randrange(9)})",
                f"({x} {self.pick('&|^')} {y})",
                f"({either}({x}) {self.pick('/%')} {either}(({y} & 0x7f0f | 2) * {self.pick([1, -1])}))",
                f"({either}({x}) {self.pick('/%')} {self.pick([2, 3, 8, 10, -4, 64])})",
                f"({unsigned}({x}) << ({y} & {bits - 1}))",
                f"({either}({x}) >> ({y} & {bits - 1}))",
                f"{self.pick(INTEGERS)}({x})",
                f"({self.pick('~!')}{x})",
                f"({x} {self.pick(COMPARISONS + ['&&', '||'])} {y})",
                f"({self.condition(0)} ? {x} : {y})",
                f"__builtin_popcountll({x})",
            ]
        )

    def real(self, depth):
        if depth == 0:
            return self.pick(
                ["x", "y", "z", "0.1f", "3.0", "(-0.0f)", "1e30f", "float(index)", "double(common)"]
            )
        x, y = self.real(depth - 1), self.real(self.random.randrange(depth))
        kind = self.pick(["float", "double"])
        return self.pick(
            [
                *(f"({x} {operator} {y})" for operator in "+-*/"),
                f"{kind}({x})",
                f"(-{x})",
                f"{kind}({self.integer(1)})",
                f"std::{self.pick(['fabs', 'sqrt', 'floor', 'ceil', 'trunc', 'rint', 'round'])}({x})",
                f"std::fma({kind}({x}), {kind}({y}), {kind}(z))",
                f"({self.real(0)} {self.pick(COMPARISONS)} {y} ? {x} : {self.real(0)})",
                f"{kind}({self.pick(['int32_t', 'int64_t'])}(std::fmax(std::fmin(double({x}), 2e9), -2e9)))",
            ]
        )

    def condition(self, depth):
        return f"({self.integer(depth)} & 7) {self.pick(COMPARISONS)} ({self.integer(0)} & 7)"

    def assignment(self, depth):
        element = f"table[{self.integer(0)} & 3]"
        return self.pick(
            [
                f"{self.pick('abcd')} {self.pick(['=', '^=', '|='])} {self.integer(depth)};",
                f"trace = trace * 31 + {self.integer(depth)};",
                f"{element} += {self.integer(depth)};",
                f"{self.pick('abcd')} ^= {element};",
            ]
        )

    def block(self, depth, exits):
        return (
            "{\n" + "\n".join(self.statement(depth, exits) for _ in range(self.random.randint(1, 3))) + "\n}"
        )

    def statement(self, depth, exits):
        """`exits` holds the jumps that may leave from here."""
        if depth == 0 or self.random.random() < 0.2:
            jump = f"if ({self.condition(1)}) {self.pick(exits)}" if self.random.random() < 0.4 else ""
            return f"{self.assignment(1)} {jump}"
        self.labels += 1
        i, label, test = f"i{self.labels}", f"label{self.labels}", self.condition(1)
        in_loop, limit = [*exits, "break;", "continue;"], f"({self.integer(0)} & 3)"

        def body(jumps=exits):
            return self.block(depth - 1, jumps)

        match self.random.randrange(8):
            case 0:
                return f"if ({test}) {body()} else {body()}"
            case 1:
                return f"if ({test} {self.pick(['&&', '||'])} (++trace & 1)) {body()}"
            case 2:
                return f"for (int {i} = 0; {i} <= {limit}; ++{i}) {{ trace += {i}; {body(in_loop)} }}"
            case 3:
                return f"{{ int {i} = 0; while ({i}++ < 4 && {test}) {body(in_loop)} trace += {i}; }}"
            case 4:
                return f"{{ int {i} = {limit}; do {body(in_loop)} while (--{i} > 0); }}"
            case 5:
                arms = [f"{arm}: {body([*exits, 'break;'])}" for arm in ("case 0", "default", "case 2")]
                ends = (self.pick(["", "break;"]) for _ in arms)
                return f"switch ({limit}) {{ {' '.join(map(str.__add__, arms, ends))} }}"
            case 6:
                return f"{{ {body([*exits, f'goto {label};'])} {self.assignment(1)} {label}:; }}"
            case _:
                entry = f"int {i} = 0; if ({test}) goto {label};"
                return f"{{ {entry} while ({i}++ < 2) {{ {self.assignment(1)} {label}: {body(in_loop)} }} }}"

    def function(self, name, kind):
        starts = zip("abcd", ["seed", "seed >> 9", "index", "common"], strict=True)
        lines = [f"{self.pick(INTEGERS)} {variable} = {start};" for variable, start in starts]
        lines.append("uint64_t trace = 0; unsigned table[4] = {1, 2, 3, 4};")
        if kind == "integer":
            lines += [self.assignment(3) for _ in range(8)]
        elif kind == "float":
            lines.append("float x = int(seed) / 4096.0f, y = index - 7; double z = int64_t(seed) * 1e-17;")
            for variable in self.random.choices("xyz", k=6):
                lines.append(f"{variable} = {self.real(3)}; trace = trace * 31 + bits_of({variable});")
        else:
            lines += [self.statement(2, ["return trace ^ a;"]) for _ in range(2)]
        lines.append("return (((trace * 31 + a) * 31 + b) * 31 + c) * 31 + d + table[index & 3];")
        heading = f"__host__ __device__ uint64_t {name}(uint64_t seed, int index, int common) {{"
        return "\n".join([heading, *lines, "}"])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["integer", "float", "control"])
def test_kernel_agrees_with_host(kind, seed, tmp_path):
    generator = Generator(f"{kind} {seed}")
    names = [f"function{number}" for number in range(FUNCTIONS)]
    text = PROGRAM.replace("FUNCTIONS", "\n\n".join(generator.function(name, kind) for name in names))
    source = tmp_path / "generated.hip"
    source.write_text(text.replace("CALLS", " ".join(f'compare<{name}>("{name}");' for name in names)))
    printed = output_of("hip2py", "run", f"-I{CASES}", source)
    assert printed == "".join(f"{name} agrees\n" for name in names)
