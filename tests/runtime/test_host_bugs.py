"""Bugs in host code are reported with their lines, by default or under --check."""

import json
import re
from pathlib import Path

import pytest
from commands import call, output_of, write

PROGRAM = Path(__file__).with_name("programs") / "host_bugs.hip"


def place(mark):
    lines = PROGRAM.read_text().splitlines()
    return f"host_bugs.hip:{next(n for n, line in enumerate(lines, 1) if line.endswith(f'// {mark}'))}"


def run(bug, *options):
    return call("hip2py", "run", *options, PROGRAM.name, "--", bug, cwd=PROGRAM.parent)


def headline(result):
    return result.stderr.splitlines()[0]


@pytest.mark.parametrize(
    ("bug", "kind", "status"),
    [
        ("null", "invalid-pointer: host code crashes on a null pointer", 139),
        ("library", "invalid-pointer", 139),
        ("constant", "invalid-pointer", 139),
        ("recursion", "stack-overflow", 139),
        ("division", "crash: host code divides", 136),
        ("overrun", "out-of-bounds: copy writes 13 bytes, but `&packet` has 12", 0),
    ],
)
def test_reported_by_default(bug, kind, status):
    result = run(bug)
    assert headline(result).startswith(f"{place(bug)}:") and kind in headline(result)
    assert (result.returncode, result.stdout) == (status, "started\n")


@pytest.mark.parametrize(
    ("bug", "kind", "line", "also"),
    [
        ("past", "out-of-bounds", "past", ["allocation"]),
        ("touch", "host-access", "touch", ["allocation"]),
        ("twice", "invalid-free", "twice", ["allocation", "free"]),
        ("stale", "use-after-free", "stale", ["allocation", "free"]),
        ("leak", "leak", "allocation", []),
    ],
)
def test_reported_under_check(bug, kind, line, also):
    result = run(bug, "--check")
    assert headline(result).startswith(f"{place(line)}:") and f"error: {kind}:" in headline(result)
    assert all(place(mark) in result.stderr for mark in also)
    assert (result.returncode, result.stderr.count("error:")) == (1, 1)
    assert run(bug).stderr == ""


def test_a_sound_program_passes_the_check():
    assert (
        output_of("hip2py", "run", "--check", PROGRAM.name, "--", "none", cwd=PROGRAM.parent) == "started\n"
    )


def test_suppression_by_kind_and_place():
    for rule in ("leak", "*:host_*.hip", f"leak:{place('allocation')}"):
        result = run("leak", "--check", "--suppress", rule)
        assert (result.returncode, result.stderr) == (0, "")
    for rule in ("race", "leak:other.hip", "leak:host_bugs.hip:1"):
        assert run("leak", "--check", "--suppress", rule).returncode == 1
    assert run("leak", "--suppress", "leek").returncode == 2


@pytest.mark.parametrize(("bug", "kind"), [("twice", "invalid-free"), ("null", "invalid-pointer")])
def test_sarif(tmp_path, bug, kind):
    run(bug, "--check-report", tmp_path / "report.sarif")
    [result] = json.loads((tmp_path / "report.sarif").read_text())["runs"][0]["results"]
    where = result["locations"][0]["physicalLocation"]
    assert result["ruleId"] == kind
    assert f"{where['artifactLocation']['uri']}:{where['region']['startLine']}" == place(bug)


def test_races_between_streams():
    program = PROGRAM.with_name("stream_races.hip")
    marked = [
        n for n, line in enumerate(program.read_text().splitlines(), 1) if line.endswith(("kernels", "copy"))
    ]
    result = call("hip2py", "run", "--check", program)
    assert re.findall(r":(\d+):\d+: error: ([\w-]+)", result.stderr) == [(str(n), "race") for n in marked]


def test_a_refused_launch_is_a_finding_unless_the_program_learns_of_it(tmp_path):
    source = """
        #include <hip/hip_runtime.h>
        __global__ void nothing() {}
        int main() {
          nothing<<<1, 4096>>>();
          if (hipGetLastError() == hipSuccess) return 2;
          if (hipLaunchKernel((void*)nothing, 1, 3000, nullptr) == hipSuccess) return 2;
          nothing<<<0, 64>>>();
          nothing<<<1, 2048>>>();
          nothing<<<1, 64, 1 << 20>>>();
        }
    """
    write(tmp_path, {"a.hip": source})
    assert output_of("hip2py", "run", "a.hip", cwd=tmp_path) == ""
    result = call("hip2py", "run", "--check", "a.hip", cwd=tmp_path)
    assert re.findall(r"a.hip:(\d+):\d+: error: invalid-launch", result.stderr) == ["8", "9"]
    assert result.returncode == 1 and "2048 threads, and may have 1 to 1024" in result.stderr
