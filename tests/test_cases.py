"""Runs every program of tests/cases through `hip2py run`."""

from pathlib import Path

import pytest
from commands import call, skip_without_its_headers

CASES = sorted((Path(__file__).parent / "cases").glob("*.hip"))
RUNS = [(case, 64) for case in CASES]
RUNS += [(case, 32) for case in CASES if case.name.startswith(("warp", "sync", "report"))]


@pytest.mark.parametrize(("case", "warp_size"), RUNS, ids=[f"{case.stem}-{size}" for case, size in RUNS])
def test_case(case, warp_size):
    skip_without_its_headers(case)
    status = case.with_suffix(".exit")
    result = call("hip2py", "run", f"--warp-size={warp_size}", case)
    assert result.stderr == ""
    assert result.stdout == case.with_suffix(".out").read_text()
    assert result.returncode == (int(status.read_text()) if status.exists() else 0)
