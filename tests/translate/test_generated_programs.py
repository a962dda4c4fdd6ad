"""Seeded random programs print the same whether clang compiles their host code or it is translated.

They are made of jumps, destructors and exceptions. HIP2PY_TEST_SEEDS=N tries N seeds of each kind.
"""

import os
import random

import pytest
from commands import output_of

SEEDS = range(int(os.environ.get("HIP2PY_TEST_SEEDS", "1")))
FUNCTIONS = 10
PRELUDE = """
#include <cstdio>
unsigned trace, fuel;
unsigned note(unsigned n) noexcept { return trace = trace * 31 + n; }
bool coin() noexcept { return fuel && (--fuel, note(1) >> 7 & 1); }
bool risky(int n) { note(n); if (trace % 11 == 0) throw n; if (trace % 13 == 0) throw 1.5; return coin(); }
struct Guard {
  int id;
  Guard(int id) : id(id) { CONSTRUCT; }
  ~Guard() { note(id + 1000); }
};
bool use(const Guard& guard) { return MAY_THROW(guard.id); }
"""


class Generator:
    def __init__(self, seed, with_exceptions):
        self.random = random.Random(seed)
        self.with_exceptions = with_exceptions

    def number(self):
        return self.random.randrange(100)

    def test(self):
        simple = ["coin()", f"MAY_THROW({self.number()})", f"use({self.number()})", "(x++ & 1 && coin())"]
        first, second = self.random.choices(simple, k=2)
        return self.random.choice([first, first, f"{first} && {second}", f"({first} || {second}) && coin()"])

    def block(self, depth, exits):
        statements = [self.statement(depth + 1, exits) for _ in range(self.random.randint(1, 3))]
        return "{\n" + "\n".join(statements) + "\n}"

    def statement(self, depth, exits):
        def body(*more):
            return self.block(depth, [*exits, *more])

        simple = [
            lambda: f"x += note({self.number()}) % 7;",
            lambda: f"x += {self.test()} ? {self.number()} : MAY_THROW(x);",
            lambda: f"if ({self.test()}) {self.random.choice(exits)}",
        ]
        nested = [
            lambda: f"if ({self.test()}) {body()}",
            lambda: f"if ({self.test()}) {body()} else {body()}",
            lambda: f"while ({self.test()}) {body('break;', 'continue;')}",
            lambda: f"do {body('break;', 'continue;')} while ({self.test()});",
            lambda: f"for (int i = 0; i < 3; i++) {body('break;', 'continue;')}",
            lambda: (
                f"switch (x % 4) {{ case 0: {body('break;')} case 2: {body()} break; default: {body()} }}"
            ),
            lambda: f"{{ Guard guard({self.number()}); {body()} }}",
        ]
        if self.with_exceptions:
            nested += [
                lambda: f"try {body()} catch (int n) {{ note(n); {body('throw;')} }}",
                lambda: f"try {body()} catch (double) {body()} catch (...) {body('throw 2;')}",
            ]
        return self.random.choice(simple + nested if depth < 4 else simple)()

    def function(self, number):
        exits = ["return x;", "return 7;", *(f"if (coin()) goto part{n};" for n in range(3))]
        parts = "\n".join(f"part{n}: {self.block(0, exits)}" for n in range(3))
        return f"unsigned f{number}(unsigned x) {{\n{parts}\nreturn x;\n}}"

    def program(self):
        macros = ("risky(id)", "risky(n)") if self.with_exceptions else ("note(id)", "(note(n), coin())")
        call = "try { note(f(x)); } catch (...) { note(9); }" if self.with_exceptions else "note(f(x));"
        listed = ", ".join(f"f{number}" for number in range(FUNCTIONS))
        return "\n".join(
            [
                f"#define CONSTRUCT {macros[0]}\n#define MAY_THROW(n) {macros[1]}{PRELUDE}",
                *map(self.function, range(FUNCTIONS)),
                f"unsigned (*functions[])(unsigned) = {{{listed}}};",
                "int main() { for (auto f : functions) {",
                f"  for (unsigned x = 0; x < 200; x++) {{ fuel = 60; {call} }}",
                '  printf("%u\\n", trace); trace = 1;',
                "} }",
            ]
        )


@pytest.mark.parametrize("with_exceptions", [False, True], ids=["jumps", "exceptions"])
@pytest.mark.parametrize("seed", SEEDS)
def test_both_hosts_agree(seed, with_exceptions, tmp_path):
    source = tmp_path / "generated.cpp"
    source.write_text(Generator(seed, with_exceptions).program())
    expected = output_of("hip2py", "run", "-O0", source)
    assert len(expected.split()) == FUNCTIONS
    assert output_of("hip2py", "run", "--host", "python", source) == expected
