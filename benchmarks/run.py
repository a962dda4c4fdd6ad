"""Time the benchmark kernels under hip2py, and under PoCL if asked, with every result checked.

Both drivers take `GRID_X GRID_Y BLOCK_X BLOCK_Y SECONDS RESULT ARGUMENT...`, where each argument is a file
of raw bytes named *.buffer or *.scalar. A driver launches once, saves its last buffer as RESULT, launches for
SECONDS more (three times at least), and prints the first and the best time.
"""

import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import chart
import click
import numpy as np
from overheads import HERE, HIP2PY, Row, copies, output_of, start_up
from suite import BENCHMARKS, Benchmark, Job


class Timing(NamedTuple):
    first: float
    best: float


def measure(command: list[object], job: Job, seconds: float, **environment: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for index, argument in enumerate(job.arguments):
            files.append(Path(folder, f"{index}.{'buffer' if argument.ndim else 'scalar'}"))
            argument.tofile(files[-1])
        result = Path(folder, "result")
        printed = output_of(*command, *job.grid, *job.block, seconds, result, *files, **environment)
        if not job.accepts(np.fromfile(result, job.arguments[-1].dtype)):
            raise click.ClickException(f"wrong result from {' '.join(map(str, command))}")
    return Timing(*map(float, printed.split()))


def hip2py_command(name: str) -> list[object]:
    return [
        HIP2PY,
        "run",
        f"-DKERNEL={name}",
        f'-DKERNEL_FILE="kernels/{name}.hip"',
        HERE / "driver.hip",
        "--",
    ]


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
            theirs = measure([pocl, HERE / "opencl_driver.py", HERE / "kernels" / f"{name}.cl"], job, seconds)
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
@click.option("--overheads", is_flag=True, help="Also measure start-up, copies and scaling.")
@click.option("--seconds", default=0.5, show_default=True, help="How long to repeat each kernel.")
def main(only: str, pocl: Path | None, chart_file: Path | None, overheads: bool, seconds: float) -> None:
    if chart_file and not pocl:
        raise click.UsageError("--chart needs --pocl")
    chosen = [each for each in BENCHMARKS if re.search(only, each.name) or re.fullmatch(only, each.group)]
    if not chosen:
        raise click.UsageError(f"no kernel matches {only}")
    speed_ups = time_kernels(chosen, pocl, seconds)
    print_means(speed_ups)
    if chart_file:
        chart_file.write_text(chart.draw("How many times faster hip2py runs than PoCL", speed_ups), "utf-8")
    if overheads:
        print()
        print_header("measure", "time", "yardstick", "its time", "ratio")
        for name, ours, yardstick, theirs in [*start_up(), *copies(), scaling(seconds)]:
            print_row(name, milliseconds(ours), yardstick, milliseconds(theirs), f"{ours / theirs:.2f}")


if __name__ == "__main__":
    sys.exit(main())
