"""The cache never gives a stale or damaged result, and never makes a run fail."""

import os
import subprocess

import pytest
from commands import environment, output_of, write

from hip2py import cache
from hip2py.build import inputs

MAIN = """
#include <stdio.h>
#include "parts/value.h"
#if __has_include("extra.h")
#include "extra.h"
#endif
int main() { printf("%d", VALUE); }
"""


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.setenv("HIP2PY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_changed_and_shadowing_headers_rebuild(tmp_path):
    write(tmp_path, {"src/a.c": MAIN})
    for name, text, value in [
        ("second/parts/value.h", "#define VALUE 1", "1"),
        ("second/parts/value.h", "#define VALUE 2", "2"),
        ("first/parts/value.h", "#define VALUE 3", "3"),
        ("src/parts/value.h", "#define VALUE 4", "4"),
        ("second/extra.h", "#define VALUE 5", "5"),
        ("first/stdio.h", '#define printf(...) puts("6")\nint puts(const char*);', "6\n"),
    ]:
        write(tmp_path, {name: text})
        assert output_of("hip2py", "run", "-Ifirst", "-Isecond", "src/a.c", cwd=tmp_path) == value


def test_a_header_that_only_the_device_includes(tmp_path):
    source = """
        #include <hip/hip_runtime.h>
        __device__ int value =
        #ifdef __HIP_DEVICE_COMPILE__
        #include "value.h"
        #endif
        + 0;
        int main() { int seen; hipMemcpyFromSymbol(&seen, value, 4); printf("%d", seen); }
    """
    write(tmp_path, {"a.hip": source})
    for value in "12":
        write(tmp_path, {"value.h": value})
        assert output_of("hip2py", "run", "a.hip", cwd=tmp_path) == value


def test_a_changed_library_relinks(tmp_path):
    write(tmp_path, {"a.c": '#include <stdio.h>\nint value(void);\nint main() { printf("%d", value()); }'})
    for value in "12":
        write(tmp_path, {"value.c": f"int value(void) {{ return {value}; }}"})
        output_of("hip2py-cc", "--emit-static-lib", "value.c", "-o", "libvalue.a", cwd=tmp_path)
        assert output_of("hip2py", "run", "a.c", "-L.", "-lvalue", cwd=tmp_path) == value


def test_runs_at_once_then_damage_then_clearing(tmp_path, empty):
    write(tmp_path, {"a.c": MAIN, "parts/value.h": "#define VALUE 8"})
    command = ["hip2py", "run", "a.c"]
    runs = [
        subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE) for _ in range(4)
    ]
    assert [run.communicate(timeout=300)[0] for run in runs] == [b"8"] * 4
    for path, status in cache.entries():
        os.truncate(path, status.st_size // 2)
    assert output_of(*command, cwd=tmp_path) == "8"
    write(empty, {"notes/mine.txt": "not an entry"})
    assert ": 0 entries" in output_of("hip2py", "cache", "clear")
    assert (empty / "notes/mine.txt").exists()


def test_a_cache_that_cannot_be_written(empty):
    empty.write_text("a file where the folder should be")
    cache.write("kind", cache.key("a"), b"data")
    assert cache.read("kind", cache.key("a")) is None


def test_size_is_bounded_and_recent_entries_stay(empty, monkeypatch):
    monkeypatch.setenv("HIP2PY_CACHE_MB", "1")
    for number in range(20):
        cache.write("kind", cache.key(str(number)), bytes(200_000))
        os.utime(empty / "kind" / cache.key(str(number)), (number, number))
        assert cache.read("kind", cache.key("0"))
    assert sum(status.st_size for _, status in cache.entries()) <= 1 << 20


def test_an_edit_during_a_build_is_not_cached(tmp_path, empty):
    source = tmp_path / "source"
    source.write_text("old")

    def build(seen):
        seen.read.add(str(source))
        text = source.read_text()
        source.write_text("new")
        return text

    assert [inputs.cached("kind", ["same"], build) for _ in range(2)] == ["old", "new"]
