"""Each program in faults/ has one bug, on the lines marked `// FAULT: kind`."""

import re
from pathlib import Path

import pytest
from commands import call, output_of

HERE = Path(__file__).parent


def marks(program):
    lines = enumerate(program.read_text().splitlines(), 1)
    return {(number, mark[1]) for number, line in lines if (mark := re.search(r"// FAULT: ([\w-]+)", line))}


def reported(text):
    return {(int(line), kind) for line, kind in re.findall(r"\.hip:(\d+):\d+: error: ([\w-]+):", text)}


@pytest.mark.parametrize("program", sorted((HERE / "faults").glob("*.hip")), ids=lambda path: path.stem)
def test_check_names_the_bug(program):
    result = call("hip2py", "run", "--check", program)
    expected = marks(program)
    assert result.returncode > 0
    if "compile" in dict(expected).values():
        assert all(f"{program.name}:{line}:" in result.stderr for line, _ in expected)
    else:
        assert expected <= reported(result.stderr)
        assert {line for line, _ in reported(result.stderr)} == {line for line, _ in expected}


@pytest.mark.parametrize(
    ("name", "status"),
    [("global_write_off_by_one", 0), ("shared_overrun", 0), ("device_assert", 1), ("runaway_recursion", 1)],
)
def test_some_bugs_need_no_option(name, status):
    program = HERE / "faults" / f"{name}.hip"
    result = call("hip2py", "run", program)
    assert (result.returncode, reported(result.stderr)) == (status, marks(program))


def test_what_is_right_on_a_gpu_raises_no_alarm():
    assert output_of("hip2py", "run", "--check", HERE / "benign.hip") == "8128 512 1 4 2016\n"


def test_an_overrun_touches_only_its_own_padding():
    result = call("hip2py", "run", HERE / "overrun.hip")
    assert (result.returncode, result.stdout) == (0, "40 0\n")
    assert reported(result.stderr) == {(line, "out-of-bounds") for line in (7, 8, 10)}
