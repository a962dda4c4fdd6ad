"""Runs the installed commands as a user would."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items() if name != "HIP2PY_TRACEBACK"}
    return inherited | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | extra


def call(*command, cwd=None, stdin="", env=None):
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        input=stdin,
        env=environment(**(env or {})),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    )
    assert "Traceback (most recent" not in result.stderr and "internal error" not in result.stderr, (
        result.stderr
    )
    return result


def output_of(*command, **keywords):
    """The standard output of a command that must succeed with nothing on its standard error."""
    result = call(*command, **keywords)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")


def skip_without_its_headers(case):
    if "<rocprim/" in case.read_text() and not Path("/usr/include/rocprim").is_dir():
        pytest.skip("librocprim-dev is not installed")
