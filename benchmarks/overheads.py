"""Start-up, copies, small calls and growth, each beside the yardstick that it is judged by."""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np

import hip2py

HERE = Path(__file__).parent
HIP2PY = str(Path(sys.executable).with_name("hip2py"))
COPY_BYTES = 256 << 20

# Each file of a program that has many: its kernel calls a function of the next file.
PART = """
#include <hip/hip_runtime.h>
__device__ int value_{next}();
__device__ int value_{this}() {{ return {this}; }}
__global__ void add_{this}(int* sum) {{ *sum += value_{next}(); }}
void launch_{this}(int* sum) {{ add_{this}<<<1, 1>>>(sum); }}
"""
MAIN = """
int main() {{
  int* sum;
  hipMallocManaged(&sum, sizeof(int));
  *sum = 0;
  {launches}
  hipDeviceSynchronize();
  return *sum != {total};
}}
"""

Row = tuple[str, float, str, float]  # a measure and its seconds, then its yardstick and its seconds


def output_of(*command: object, **environment: str) -> str:
    words = [str(word) for word in command]
    return subprocess.run(
        words, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ).stdout


def best_time(call: Callable[[], object], repeat: int) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeat))


def process_time(*command: object, repeat: int, **environment: str) -> float:
    return best_time(lambda: output_of(*command, **environment), repeat)


def figures(measure: str, size: int, **environment: str) -> dict[str, float]:
    printed = output_of(HIP2PY, "run", HERE / "overheads.hip", "--", measure, size, **environment)
    return {name: float(value) for value, name in (line.split(" ", 1) for line in printed.splitlines())}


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
    return best_time(lambda: empty[1, 1](out), 10000)


def copies() -> Iterator[Row]:
    ours = figures("copies", COPY_BYTES)
    source, target = np.ones((2, COPY_BYTES // 2048, 2048), np.uint8)
    for name, figure, yardstick, call in [
        ("hipMemcpy of 256 MB", "copy", "NumPy's copy", lambda: np.copyto(target, source)),
        ("hipMemset of 256 MB", "fill", "NumPy's fill", lambda: target.fill(7)),
        ("the copy, to memory that is new", "copy to new memory", "NumPy's, to a new array", source.copy),
        (
            "hipMemcpy2D of 128 MB in rows of 1 KB",
            "copy of rows",
            "NumPy's copy of a slice",
            lambda: np.copyto(target[:, :1024], source[:, :1024]),
        ),
    ]:
        yield name, ours[figure], yardstick, best_time(call, 10)


def small_calls() -> dict[str, float]:
    runs = [figures("calls", 1000) for _ in range(6)][1:]  # The first may have had to compile.
    return {name: min(run[name] for run in runs) for name in runs[0]}


def write_program(folder: Path, files: int) -> list[Path]:
    texts = [PART.format(this=number, next=(number + 1) % files) for number in range(files)]
    launches = "".join(f"void launch_{number}(int*); launch_{number}(sum);" for number in range(files))
    texts[0] += MAIN.format(launches=launches, total=sum(range(files)))
    paths = [folder / f"{number}.hip" for number in range(files)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


def build_times(files: int) -> list[float]:
    """Of a first run with an empty cache, and of a cached one."""
    with tempfile.TemporaryDirectory() as folder:
        command = HIP2PY, "run", *write_program(Path(folder), files)
        return [process_time(*command, repeat=repeat, HIP2PY_CACHE=f"{folder}/cache") for repeat in (1, 3)]


def growth(files: int) -> Iterator[Row]:
    for measure, size, unit in ("grid", 800_000, "blocks"), ("launches", 10_000, "launches"):
        small, large = (figures(measure, count)["time"] for count in (size, 10 * size))
        yield f"{10 * size:,} {unit}", large, f"{size:,}", small
    for run, small, large in zip(
        ("first", "second"), build_times(files), build_times(10 * files), strict=True
    ):
        yield f"{run} run of {10 * files} source files", large, f"of {files}", small


def peak_megabytes() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return {
            name: figures("grid", blocks, HIP2PY_CACHE=folder)["peak KiB"] / 1024
            for name, blocks in [
                ("8,000,000 blocks, empty cache", 8_000_000),
                ("8,000,000 blocks, cached", 8_000_000),
                ("800 blocks, cached", 800),
            ]
        }


@click.command(help=__doc__)
@click.option(
    "--files", default=5, show_default=True, help="Compare this many source files with ten times more."
)
def main(files: int) -> None:
    print("| measure | time | yardstick | its time | ratio |\n| --- | ---: | --- | ---: | ---: |")
    for rows in start_up(), copies(), growth(files):
        for name, ours, yardstick, theirs in rows:
            cells = name, f"{ours * 1e3:.1f} ms", yardstick, f"{theirs * 1e3:.1f} ms", f"{ours / theirs:.2f}"
            print("|", " | ".join(cells), "|", flush=True)
    print("\n| calls from C++ | time |\n| --- | ---: |")
    for name, seconds in small_calls().items():
        print(f"| {name} | {seconds * 1e6:.1f} µs |")
    print("\n| the whole process | peak memory |\n| --- | ---: |")
    for name, megabytes in peak_megabytes().items():
        print(f"| {name} | {megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
