"""Start-up, copies and launches, each beside the yardstick that it is judged by."""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import hip2py

HERE = Path(__file__).parent
HIP2PY = str(Path(sys.executable).with_name("hip2py"))
COPY_BYTES = 256 << 20

Row = tuple[str, float, str, float]  # a measure and its seconds, then its yardstick and its seconds


def output_of(*command: object, **environment: str) -> str:
    words = [str(word) for word in command]
    return subprocess.run(
        words, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ).stdout


def process_time(*command: object, repeat: int, **environment: str) -> float:
    return min(timeit.repeat(lambda: output_of(*command, **environment), number=1, repeat=repeat))


def start_up() -> Iterator[Row]:
    yardstick = ('python -c "import numba"', process_time(sys.executable, "-c", "import numba", repeat=5))
    hello = (HIP2PY, "run", HERE.parent / "samples" / "hello.hip")
    with tempfile.TemporaryDirectory() as folder:
        first = min(process_time(*hello, repeat=1, HIP2PY_CACHE=f"{folder}/{run}") for run in range(3))
        yield "first run of hello, empty cache", first, *yardstick
        yield "second run of hello", process_time(*hello, repeat=5, HIP2PY_CACHE=f"{folder}/0"), *yardstick


def launch_from_python() -> float:
    """A launch from Python returns when the kernel has finished."""
    empty, out = hip2py.load(HERE / "kernels" / "empty.hip").empty, np.zeros(1, np.int32)
    return min(timeit.repeat(lambda: empty[1, 1](out), number=1, repeat=10000))


def copies() -> Iterator[Row]:
    copy, fill = map(float, output_of(HIP2PY, "run", HERE / "copies.hip", "--", COPY_BYTES).split())
    source, target = np.ones((2, COPY_BYTES), np.uint8)
    numpy_copy = min(timeit.repeat(lambda: np.copyto(target, source), number=1, repeat=6))
    yield "hipMemcpy of 256 MB", copy, "NumPy's copy", numpy_copy
    yield (
        "hipMemset of 256 MB",
        fill,
        "NumPy's fill",
        min(timeit.repeat(lambda: target.fill(7), number=1, repeat=6)),
    )
