"""The headers agree with hip2py.lang and are valid C, and the benchmark runner works."""

import re
import sys
from pathlib import Path
from string import ascii_uppercase

import pytest
from commands import output_of

import hip2py.lang
from hip2py.frontend import clang
from hip2py.frontend.options import CompileOptions
from hip2py.lang.library import single
from hip2py.lower.typer import Typer

ROOT = Path(__file__).parent.parent.parent
DECLARATION = re.compile(
    r'__attribute__\(\(device\)\)[^;{}=()]*?(\w+) ?\([^;{}]*?\)(?: __asm__\(("[^)]*)\))?;'
)


def test_every_function_declared_without_a_body_is_implemented(tmp_path):
    source = tmp_path / "all.hip"
    source.write_text("#include <hip/hip_cooperative_groups.h>\n")
    text = clang.compile_source(source, CompileOptions(), "device", "-E", "-P")[0].decode()
    names = set()
    for name, label in DECLARATION.findall(text):
        name = re.sub(r'[" ]', "", label) or name
        if mangled := re.match(r"_Z(\d+)(.*)", name):
            name = mangled[2][: int(mangled[1])]
        names.add(name.lstrip("_").split(".")[0])
    assert {"expf", "shfl_down", "atomicAdd", "threadIdx", "grid_sync"} < names
    assert names - set(hip2py.lang.__all__) - {"min", "max", "abs", "assert_fail"} == set()


def test_every_single_precision_function_is_well_typed():
    for name in single.__all__:
        assert Typer().procedure(getattr(single, name)).body


@pytest.mark.parametrize("header", ["hip_runtime.h", "hip_vector_types.h", "hip_complex.h"])
def test_header_is_valid_c(header, tmp_path):
    source = tmp_path / "main.c"
    source.write_text(f"#include <hip/{header}>\nint main(void) {{ return sizeof(float4) != 16; }}\n")
    assert output_of("hip2py", "run", source) == ""


def test_headers_leave_short_macro_names_to_the_program(tmp_path):
    source = tmp_path / "all.hip"
    source.write_text("".join(f"#include <hip/{header.name}>\n" for header in clang.HEADERS.glob("hip/*.h")))
    names = [*ascii_uppercase.replace("T", ""), "REAL", "INT", "NX", "SIZE", "H2"]
    options = CompileOptions(defines=tuple(f"{name}=1" for name in names))
    assert clang.compile_source(source, options, "host", "-fsyntax-only") == (b"", "")


def test_benchmark_runner_checks_and_times_a_kernel():
    printed = output_of(sys.executable, ROOT / "benchmarks" / "run.py", "--only=add_small", "--seconds=0")
    assert re.search(r"\| add_small +\| +memory \| +[\d.]+ ms \| +[\d.]+ ms \|", printed)
