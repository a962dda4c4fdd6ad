"""Whole programs as Python. HIP2PY_UPDATE=1 rewrites the samples' translations."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from commands import call, output_of, write

from hip2py.frontend import clang

ROOT = Path(__file__).parent.parent.parent
PROGRAMS = Path(__file__).parent / "programs"
# Between them, these use every kind of host code that the cases do.
CASES = "api_managed_pinned api_printf_exit basic_symbols cxx_raii_exceptions cxx_static_initialisers cxx_virtual_on_device"
PAIRS = sorted(
    path.with_suffix(".hip") for path in (ROOT / "samples").glob("*.py") if path.with_suffix(".hip").exists()
)
SMALL = """
    #include <hip/hip_runtime.h>
    __global__ void k(int* p) { p[threadIdx.x] = warpSize; }
    int main(int argc, char** argv) {
      int *d, h;
      hipMalloc(&d, 8);
      k<<<1, 2>>>(d);
      hipMemcpy(&h, d + 1, 4, hipMemcpyDeviceToHost);
      hipFree(d);
      printf("%d %s\\n", h, argv[argc - 1]);
    }
"""


@pytest.mark.parametrize("name", CASES.split())
def test_case_runs_with_no_front_end(name, tmp_path):
    source = ROOT / "tests" / "cases" / f"{name}.hip"
    output_of("hip2py", "translate", source, "-o", tmp_path / "out" / "my program.py")
    write(tmp_path, {"ziglang.py": "raise ImportError('no C++ front end here')"})
    result = call(
        sys.executable, tmp_path / "out" / "my program.py", cwd="/", env={"PYTHONPATH": str(tmp_path)}
    )
    status = source.with_suffix(".exit")
    assert (result.stdout, result.stderr) == (source.with_suffix(".out").read_text(), "")
    assert result.returncode == (int(status.read_text()) if status.exists() else 0)
    assert (
        call("ruff", "check", "--isolated", "--no-cache", tmp_path / "out" / "my program.py").returncode == 0
    )


@pytest.mark.parametrize(("name", "status"), [("host_language", 3), ("device_language", 0)])
def test_both_hosts_print_the_same(name, status):
    for host in ("native", "python"):
        result = call("hip2py", "run", "--host", host, PROGRAMS / f"{name}.hip", "--", "arg")
        assert (result.stdout, result.stderr) == ((PROGRAMS / f"{name}.out").read_text(), "")
        assert result.returncode == status


@pytest.mark.parametrize("source", PAIRS, ids=lambda path: path.stem)
def test_sample_translation_is_current(source, tmp_path):
    shutil.copy(source, tmp_path)
    output_of("hip2py", "translate", source.name, cwd=tmp_path)
    for name in (f"{source.stem}.py", f"{source.stem}_library.py"):
        if os.environ.get("HIP2PY_UPDATE"):
            shutil.copy(tmp_path / name, source.parent)
    # The library's text depends on the machine's C++ headers, so it is only run.
    assert (tmp_path / f"{source.stem}.py").read_text() == source.with_suffix(".py").read_text()
    assert output_of(sys.executable, source.with_suffix(".py")) == output_of("hip2py", "run", source)


def test_structs_pass_to_a_shared_library(tmp_path):
    common = "typedef struct { float a, b, c; } T; typedef struct { long w[4]; } W; T turn(T, W, char);\n"
    files = {
        "turn.c": common
        + "int turns = 4; T turn(T t, W w, char c) { return (T){t.b, t.c + w.w[3], t.a + c}; }",
        "main.c": common
        + """extern int turns; int printf(const char*, ...);
        int main(void) { T t = turn((T){1, 2, 3}, (W){{0, 0, 0, 9}}, -1); printf("%g %g %g %d", t.a, t.b, t.c, turns); }""",
    }
    write(tmp_path, files)
    output_of("hip2py-cc", "-c", "turn.c", cwd=tmp_path)
    output_of(*clang.zig("ld.lld", "-shared", "turn.o", "-o", "libturn.so"), cwd=tmp_path)
    output_of("hip2py", "translate", "main.c", "-L.", "-lturn", cwd=tmp_path)
    assert output_of(sys.executable, tmp_path / "main.py") == "2 12 0 4"


def test_a_program_may_have_the_name_of_a_module_of_python(tmp_path):
    vector = "#include <vector>\nstruct S { int x; };\nint main() { return std::vector<S>{{7}}[0].x; }"
    write(tmp_path, {"random.cpp": vector})
    output_of("hip2py", "translate", "random.cpp", cwd=tmp_path)
    for command in ([sys.executable], ["hip2py", "run"]):
        result = call(*command, "random.py", cwd=tmp_path)
        assert (result.stderr, result.returncode) == ("", 7)


def test_an_edit_takes_effect_and_is_kept(tmp_path):
    write(tmp_path, {"small.hip": SMALL, "mine.py": "print(1)\n"})
    output_of("hip2py", "translate", "--warp-size", "32", "small.hip", cwd=tmp_path)
    script = tmp_path / "small.py"
    assert output_of(sys.executable, script, "x") == "32 x\n"
    assert "\nWARP_SIZE = 32\n" in script.read_text()
    assert "\nWARP_SIZE = 32\n" in output_of(
        "hip2py", "translate", "--warp-size=32", "--kernels-only", "small.hip", cwd=tmp_path
    )

    script.write_text(script.read_text().replace("p[threadIdx.x] = warpSize", "p[threadIdx.x + 1] = 5"))
    line = script.read_text().splitlines().index("    p[threadIdx.x + 1] = 5") + 1
    result = call("hip2py", "run", "--check", "small.py", "--", "y", cwd=tmp_path)
    assert (result.stdout, result.returncode) == ("5 y\n", 1)
    assert f"small.py:{line}:" in result.stderr and "out-of-bounds" in result.stderr

    for target in ("small.py", "mine.py"):
        before = (tmp_path / target).read_text()
        result = call("hip2py", "translate", "small.hip", "-o", target, cwd=tmp_path)
        assert result.returncode == 1 and "--force" in result.stderr
        assert (tmp_path / target).read_text() == before
    result = call("hip2py", "translate", "small.hip", "-o", "mine.py/x.py", cwd=tmp_path)
    assert "cannot write mine.py/x.py: " in result.stderr
    output_of("hip2py", "translate", "small.hip", "--force", cwd=tmp_path)
    assert "warpSize" in script.read_text()

    for wrong, message in (("hipFree(d, d)", "hipFree takes the arguments"), ("hipFree(d", "SyntaxError")):
        (tmp_path / "wrong.py").write_text(script.read_text().replace("hipFree(d)", wrong))
        result = call("hip2py", "run", "wrong.py", cwd=tmp_path)
        assert result.returncode == 1 and message in result.stderr and "wrong.py:" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int f(); int main() { return f(); }", "uses f(), which no library defines"),
        (
            "__device__ int f(); __global__ void k() { f(); } int main() {}",
            "bad.hip:2:43: error: device code uses `f()`",
        ),
        ('int main() { asm("nop"); }', "bad.hip:2:1"),
        ("int f() { return 1; }", "no main function"),
        ("#include <cuda_missing.h>", "convert CUDA sources with hipify-perl"),
        ('#include "mine.h"', "name the folder that holds mine.h with -I"),
        (
            f"int main() {{ {'for (int i = 0; i < 1; i++) ' * 21}; }}",
            "bad.hip:2:1: error: cannot translate loops",
        ),
        (
            "int main() { char a[4], *d; hipMalloc(&d, 8); hipMemcpy(a, d, 8, hipMemcpyDefault); return 1; }",
            "`a` has 4",
        ),
    ],
)
def test_faults_get_one_message(text, message, tmp_path):
    write(tmp_path, {"bad.hip": f"#include <hip/hip_runtime.h>\n{text}"})
    result = call("hip2py", "run", "--host", "python", "bad.hip", cwd=tmp_path)
    assert result.returncode != 0 and message in result.stderr
