"""How kernels are translated. HIP2PY_UPDATE=1 rewrites the snapshot."""

import ast
import os
import re
import sys
from pathlib import Path

from commands import call, output_of, write

from hip2py.frontend import clang
from hip2py.frontend.options import CompileOptions
from hip2py.lift import lift_kernels

SNAPSHOTS = Path(__file__).parent / "snapshots"
HEAD = "#include <hip/hip_runtime.h>\n"


def lifted(folder, text, name="case.hip"):
    (folder / name).write_text(HEAD + text, encoding="utf-8")
    return lift_kernels(clang.device_ir(folder / name, CompileOptions()), folder / name, CompileOptions())


def test_snapshot():
    text = output_of("hip2py", "translate", "--kernels-only", "kernels.hip", cwd=SNAPSHOTS)
    if os.environ.get("HIP2PY_UPDATE"):
        (SNAPSHOTS / "kernels.txt").write_text(text)
    assert text == (SNAPSHOTS / "kernels.txt").read_text()
    assert call("ruff", "check", "--isolated", "--no-cache", "-", stdin=text).returncode == 0


def test_the_sources_text_stays_text(tmp_path):
    source = """// coding: utf-16 \v raise SystemExit
    /* \f raise SystemExit \u2028 raise SystemExit */
    #line 7 "x\\"); raise SystemExit #"
    __global__ void 核(int print, int a$b, int None) { printf("\\"); raise SystemExit # \\xff\\n", print + a$b + None); }
    """
    text = lifted(tmp_path, source, name='a"""\nraise SystemExit\\.hip').text
    tree = ast.parse(text.encode())
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(tree))
    (function,) = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    assert (function.name, [arg.arg for arg in function.args.args]) == ("核", ["print", "a_b", "None_"])


def test_long_functions_need_no_deep_recursion(tmp_path):
    count = sys.getrecursionlimit() + 10
    guards = "".join(f"if (p[{n}] > x) return; x += p[{n}] ? 1 : 2;\n" for n in range(count))
    chain = "".join(f"if (x == {n}) p[0] = {n}; else " for n in range(400))
    total = " + ".join(f"p[{n}]" for n in range(count))
    text = lifted(tmp_path, f"__global__ void k(int* p, int x) {{ {guards} {chain} p[1] = {total}; }}").text
    compile(text, "translation", "exec")
    assert text.count("> x:\n        return\n") == count


def test_deep_templates_are_lifted(tmp_path):
    source = """template <int K> struct A : A<K - 1> { int x = K; };
    template <> struct A<0> {};
    __global__ void k(int* p) { A<300> a; *p = a.x; }"""
    assert lifted(tmp_path, source).text.count("\nclass A") == 301


def test_the_sources_forms_survive(tmp_path):
    source = """typedef struct { short s[3]; } Item;
    template <class T> __global__ void k(int* a, int* b, bool up, size_t n, Item*) {
      if ((a[0] > a[1] && up) || (a[0] < a[1] && !up)) a[2] = b[2] = a[3];
      for (size_t row = 0; row < n; row++) for (size_t i = 0; i <= row; i++) b[i] += n * sizeof(T) + sizeof(Item);
    }
    template __global__ void k<double>(int*, int*, bool, size_t, Item*);"""
    text = lifted(tmp_path, source).text
    assert "if (a[0] > a[1] and up) or (a[0] < a[1] and not up):\n        b[2] = a[2] = a[3]\n" in text
    assert "for i in range(row + 1):" in text and "n * sizeof(f64) + sizeof(Item)" in text


def test_what_is_missing_is_named_with_its_line(tmp_path):
    source = """extern __device__ int table[4];
    __device__ int elsewhere(int), unused_elsewhere(int);
    __device__ int unused() { return unused_elsewhere(1); }
    __global__ void k(int* p) { asm volatile("s_nop 0"); *p = elsewhere(table[1]); }
    """
    translation = lifted(tmp_path, source)
    assert {name: place.line for name, place in translation.undefined.values()} == {
        "elsewhere(int)": 5,
        "table": 5,
    }
    assert 'unsupported("inline assembly")' in translation.text


def test_an_atomics_order_becomes_fences(tmp_path):
    source = """__global__ void k(int* p) {
      __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);
      __atomic_fetch_sub(p, 1, __ATOMIC_RELEASE);
      __atomic_fetch_or(p, 1, __ATOMIC_ACQUIRE);
    }"""
    calls = re.findall(r"^    (\w+)\(", lifted(tmp_path, source).text, re.MULTILINE)
    assert calls == ["atomicAdd", "threadfence", "atomicSub", "atomicOr", "threadfence"]


def test_structs_pass_between_units(tmp_path):
    common = HEAD + "struct V { float x, y, z; }; struct Big { long w[20]; };\n"
    files = {
        "a.hip": common + "__device__ V mix(V v, Big b) { return {v.z, v.x + b.w[19], v.y}; }",
        "b.hip": common
        + """__device__ V mix(V, Big);
        __global__ void k() { Big b{}; b.w[19] = 4; V v = mix({1, 2, 3}, b); printf("%g %g %g\\n", v.x, v.y, v.z); }
        int main() { k<<<1, 1>>>(); hipDeviceSynchronize(); }""",
    }
    write(tmp_path, files)
    for host in ("native", "python"):
        assert output_of("hip2py", "run", "--host", host, *files, cwd=tmp_path) == "3 5 2\n"


def test_lowered_kernels_are_python():
    text = output_of("hip2py", "translate", "--lowered", SNAPSHOTS / "kernels.hip")
    assert "# block_sum, for blocks of 256 threads" in text
    assert any(isinstance(node, ast.FunctionDef) for node in ast.parse(text).body)
