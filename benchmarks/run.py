"""Time the benchmark kernels under hip2py, and under PoCL if asked, with every result checked.

Both drivers take `GRID_X GRID_Y BLOCK_X BLOCK_Y SECONDS RESULT ARGUMENT...`, where each argument is a file
of raw bytes named *.buffer or *.scalar. A driver launches once, saves its last buffer as RESULT, launches for
SECONDS more (three times at least), and prints the first and the best time.
"""

import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import chart
import click
import numpy as np
from overheads import HERE, HIP2PY, Row, copies, launch_from_python, output_of, start_up
from suite import BENCHMARKS, Benchmark, Job, empty


class Timing(NamedTuple):
    first: float
    best: float
    process: float


def measure(command: list[object], job: Job, seconds: float, **environment: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for index, argument in enumerate(job.arguments):
            files.append(Path(folder, f"{index}.{'buffer' if argument.ndim else 'scalar'}"))
            argument.tofile(files[-1])
        result = Path(folder, "result")
        start = time.perf_counter()
        printed = output_of(*command, *job.grid, *job.block, seconds, result, *files, **environment)
        process = time.perf_counter() - start
        if not job.accepts(np.fromfile(result, job.arguments[-1].dtype)):
            raise click.ClickException(f"wrong result from {' '.join(map(str, command))}")
    return Timing(*map(float, printed.split()), process)


def hip2py_command(name: str, *options: str) -> list[object]:
    macros = [f"-DKERNEL={name}", f'-DKERNEL_FILE="kernels/{name}.hip"']
    return [HIP2PY, "run", *options, *macros, HERE / "driver.hip", "--"]


def pocl_command(pocl: Path, name: str) -> list[object]:
    return [pocl, HERE / "opencl_driver.py", HERE / "kernels" / f"{name}.cl"]


def print_row(*cells: str) -> None:
    print("| " + " | ".join([cells[0].ljust(16), *(cell.rjust(12) for cell in cells[1:])]) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.{4 if seconds < 1e-3 else 2}f} ms"


def time_kernels(chosen: list[Benchmark], pocl: Path | None, seconds: float) -> list[tuple[str, str, float]]:
    """Print a row for each kernel, and return its name, group and speed-up."""
    print_header("kernel", "group", "first launch", "hip2py", *(["PoCL", "speed-up"] if pocl else []))
    speed_ups = []
    for name, group, make_job in chosen:
        job = make_job()
        ours = measure(hip2py_command(name), job, seconds)
        cells = [name, group, milliseconds(ours.first), milliseconds(ours.best)]
        if pocl:
            theirs = measure(pocl_command(pocl, name), job, seconds)
            speed_ups.append((name, group, theirs.best / ours.best))
            cells += [milliseconds(theirs.best), f"{theirs.best / ours.best:.2f}x"]
        print_row(*cells)
    return speed_ups


def print_means(speed_ups: list[tuple[str, str, float]]) -> None:
    print()
    for groups in (["compute"], ["memory"], ["compute", "memory"]):
        if ratios := [ratio for _, group, ratio in speed_ups if group in groups]:
            summary = f"geometric mean {geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x"
            print(f"- {' and '.join(groups)}, {len(ratios)} kernels: {summary}")


def time_safety(chosen: list[Benchmark], seconds: float) -> None:
    """Print what bounds checks and --check multiply each time by. A process is four launches, cached."""
    print_header("kernel", "default", "bounds checks", "--check, kernel", "--check, process")
    rows = []
    for name, _, make_job in chosen:
        job, default, checked = make_job(), hip2py_command(name), hip2py_command(name, "--check")
        best = measure(default, job, seconds).best
        unchecked = measure(default, job, seconds, HIP2PY_NO_BOUNDS="1").best
        checked_best = measure(checked, job, seconds).best
        process_ratio = measure(checked, job, 0).process / measure(default, job, 0).process
        rows.append((best / unchecked, checked_best / best, process_ratio))
        print_row(name, milliseconds(best), *(f"{ratio:.2f}x" for ratio in rows[-1]))
    print_row("geometric mean", "", *(f"{geometric_mean(column):.2f}x" for column in zip(*rows, strict=True)))


def launches(pocl: Path, seconds: float) -> list[Row]:
    job = empty()
    yardstick = "PoCL's enqueue and finish", measure(pocl_command(pocl, "empty"), job, seconds).best
    return [
        ("empty launch from C++", measure(hip2py_command("empty"), job, seconds).best, *yardstick),
        ("empty launch from Python", launch_from_python(), *yardstick),
    ]


def scaling(seconds: float) -> Row:
    name, _, make_job = BENCHMARKS[0]
    one, two = (
        measure(hip2py_command(name), make_job(), seconds, HIP2PY_WORKERS=count).best for count in "12"
    )
    return f"{name} on 1 core", one, "on 2 cores", two


@click.command(help=__doc__.splitlines()[0])
@click.option("--only", default="", metavar="REGEX", help="Run the kernels whose name or group matches.")
@click.option("--pocl", type=click.Path(exists=True, path_type=Path), help="A Python with pyopencl and PoCL.")
@click.option(
    "--chart", "chart_file", type=click.Path(path_type=Path), help="Draw the speed-ups in this SVG file."
)
@click.option("--overheads", is_flag=True, help="Also measure start-up, copies, scaling and launches.")
@click.option("--safety", is_flag=True, help="Measure the cost of bounds checks and of --check instead.")
@click.option("--seconds", default=0.5, show_default=True, help="How long to repeat each kernel.")
def main(
    only: str, pocl: Path | None, chart_file: Path | None, overheads: bool, safety: bool, seconds: float
) -> None:
    if chart_file and not pocl:
        raise click.UsageError("--chart needs --pocl")
    chosen = [each for each in BENCHMARKS if re.search(only, each.name) or re.fullmatch(only, each.group)]
    if not chosen:
        raise click.UsageError(f"no kernel matches {only}")
    if safety:
        if pocl or overheads:
            raise click.UsageError("--safety goes with neither --pocl nor --overheads")
        return time_safety(chosen, seconds)
    speed_ups = time_kernels(chosen, pocl, seconds)
    print_means(speed_ups)
    if chart_file:
        chart_file.write_text(chart.draw("How many times faster hip2py runs than PoCL", speed_ups), "utf-8")
    if overheads:
        print()
        print_header("measure", "time", "yardstick", "its time", "ratio")
        rows = [*start_up(), *copies(), scaling(seconds), *(launches(pocl, seconds) if pocl else [])]
        for name, ours, yardstick, theirs in rows:
            print_row(name, milliseconds(ours), yardstick, milliseconds(theirs), f"{ours / theirs:.2f}")


if __name__ == "__main__":
    sys.exit(main())
