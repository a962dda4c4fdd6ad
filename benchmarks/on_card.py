"""Time the benchmark kernels on an NVIDIA card, against the same sources built by nvcc -O3.

It needs nvcc and CuPy. Each kernel's result is checked. Its launches are then captured in a graph, so that
events time the card and not the host, and the two builds take turns.
"""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import click
import cupy
from overheads import HERE, HIP2PY
from run import print_header, print_row
from suite import BENCHMARKS, Job

from hip2py.cuda.driver import card
from hip2py.cuda.module import CardModule
from hip2py.interface.arguments import Packer
from hip2py.interface.card import card_array

LAUNCHES, ROUNDS = 20, 15
MISSING_FROM_CUDA = """
#define __shfl_xor(...) __shfl_xor_sync(~0u, __VA_ARGS__)
__device__ inline float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ inline float3 operator*(float3 a, float b) { return {a.x * b, a.y * b, a.z * b}; }
__device__ inline void operator+=(float3& a, float3 b) { a = {a.x + b.x, a.y + b.y, a.z + b.z}; }
"""
Launch = Callable[[list, cupy.cuda.Stream], None]


def translate(name: str, folder: Path) -> Path:
    translation = folder / f"{name}.py"
    if not translation.exists():
        source = folder / f"{name}.hip"
        source.write_text(f'#include <hip/hip_runtime.h>\n#include "kernels/{name}.hip"\n')
        options = ["--kernels-only", "--warp-size=32", "-I", HERE]
        subprocess.run([HIP2PY, "translate", *options, source, "-o", translation], check=True)
    return translation


def ours(name: str, job: Job, translation: Path) -> Launch:
    kernel = CardModule.from_source(translation.read_text(), name).kernel(name)
    variant, pack = kernel.prepare((*job.block, 1)), Packer(kernel.function, card_array).pack
    return lambda arguments, stream: variant.launch((*job.grid, 1), 0, pack(arguments)[0], False, stream.ptr)


def theirs(name: str, job: Job, folder: Path) -> Launch:
    text = (HERE / "kernels" / f"{name}.hip").read_text().replace("__global__", 'extern "C" __global__')
    source, binary = folder / f"{name}.cu", folder / f"{name}.cubin"
    source.write_text(MISSING_FROM_CUDA + text)
    subprocess.run(["nvcc", "-O3", "-arch=native", "-cubin", source, "-o", binary], check=True)
    kernel = cupy.RawModule(path=str(binary)).get_function(name)
    return lambda arguments, stream: kernel(job.grid, job.block, tuple(arguments), stream=stream)


def seconds_of(name: str, job: Job, launches: list[Launch]) -> list[float]:
    arguments = [cupy.asarray(each) if each.ndim else each for each in job.arguments]
    stream, graphs = cupy.cuda.Stream(), []
    for launch in launches:
        for array, given in zip(arguments, job.arguments, strict=True):
            if given.ndim:
                array.set(given.copy())
        launch(arguments, stream)
        if not job.accepts(arguments[-1].get().ravel()):
            raise click.ClickException(f"wrong result from {name}")
        stream.begin_capture()
        for _ in range(LAUNCHES):
            launch(arguments, stream)
        graphs.append(stream.end_capture())
    times: list[list[float]] = [[] for _ in graphs]
    for _ in range(ROUNDS):
        for graph, taken in zip(graphs, times, strict=True):
            graph.launch(stream)  # The card is busy with this while the timed one is queued.
            start = stream.record()
            graph.launch(stream)
            stop = stream.record()
            stop.synchronize()
            taken.append(cupy.cuda.get_elapsed_time(start, stop) / 1e3 / LAUNCHES)
    return [median(taken) for taken in times]


@click.command(help=__doc__)
@click.option("--only", default="", metavar="REGEX", help="Run the kernels whose name matches.")
@click.option(
    "--translations",
    type=click.Path(exists=True, path_type=Path),
    help="Keep translations in this folder, and use those that it holds.",
)
def main(only: str, translations: Path | None) -> None:
    print(f"{card().name}\n")
    print_header("kernel", "group", "hip2py", "nvcc", "speed")
    ratios = []
    with TemporaryDirectory() as scratch:
        for name, group, make_job in BENCHMARKS:
            if re.search(only, name) and group != "launch":
                job, translation = make_job(), translate(name, translations or Path(scratch))
                times = seconds_of(
                    name, job, [ours(name, job, translation), theirs(name, job, Path(scratch))]
                )
                ratios.append(times[1] / times[0])
                print_row(name, group, *(f"{time * 1e6:.1f} µs" for time in times), f"{ratios[-1]:.2f}x")
    print(f"\n{len(ratios)} kernels: geometric mean {geometric_mean(ratios):.3f}x, worst {min(ratios):.2f}x")


if __name__ == "__main__":
    main()
