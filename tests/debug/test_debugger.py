"""Drives pdb inside kernels with scripted input."""

import re
import sys

from commands import call, write

PROGRAM = """
    #include <hip/hip_runtime.h>
    #include <cstdio>
    struct Range { int low; short high; };
    __device__ int scale = 3;
    __device__ int scaled(int value, Range& range) {
      range.high += 1;
      return value * scale + range.low;
    }
    template <class T> __global__ void total(const T* values, T* sums) {
      __shared__ T part[128];
      int t = threadIdx.x;
      Range range = {1, 2};
      T mine = scaled(values[blockIdx.x * 128 + t], range);
      T above = __shfl_down(mine, 1);
      part[t] = above < 0 ? 0 : mine;
      __syncthreads();
      for (int half = 64; half > 0; half /= 2) {
        if (t < half) part[t] += part[t + half];
        __syncthreads();
      }
      if (t == 0) sums[blockIdx.x] = part[0];
    }
    int main() {
      int *values, *sums;
      hipMallocManaged(&values, 256 * sizeof(int));
      hipMallocManaged(&sums, 2 * sizeof(int));
      for (int i = 0; i < 256; ++i) values[i] = i;
      total<<<2, 128>>>(values, sums);
      hipDeviceSynchronize();
      printf("sums %d %d\\n", sums[0], sums[1]);
    }
"""

KERNEL = """
    import numpy as np
    from hip2py.lang import *

    tile = shared(f32, 8, 8)

    @device
    def factorial(n: i32) -> i32:
        if n == 1 and threadIdx.x == 3 and threadIdx.y == 2 and blockIdx.x == 1:
            breakpoint()
        return 1 if n < 2 else n * factorial(n - 1)

    @kernel
    def fill(out: Ptr[i32]) -> None:
        tile[threadIdx.y][threadIdx.x] = f32(threadIdx.x) / 2
        syncthreads()
        out[blockIdx.x * 64 + threadIdx.y * 8 + threadIdx.x] = factorial(3)

    out = np.zeros(128, np.int32)
    fill[2, (8, 8)](out)
    print("out", out[64 + 19], out[0])
"""


def debugged(*command, cwd, script):
    """The run, and what pdb answered to each line of the script."""
    result = call(*command, cwd=cwd, stdin="".join(f"{line}\n" for line in script))
    greeting, *answers = (answer.strip() for answer in result.stdout.split("(Pdb) "))
    return result, greeting, dict(zip(script, answers, strict=False))


def test_a_chosen_thread_is_stepped_through_calls_shuffles_and_barriers(tmp_path):
    write(tmp_path, {"total.hip": PROGRAM})
    script = [
        "p threadIdx.x, blockIdx.x, blockDim.x, values[128:131]",
        "tbreak scaled",
        "c",
        "p value, scale[0]",
        "where",
        "up",
        "p t",
        "down",
        "return",
        "next",
        "n",
        "p mine, above",
        "!mine = 0",
        "n ",
        "n  ",
        "p part[69:72], len(part)",
        "p (values + 2**40)[0]",
        "p part[128]",
        "ll",
        "continue",
    ]
    command = ["hip2py", "run", "--debug", "total", "--block", "1", "--thread", "70", "total.hip"]
    result, greeting, answers = debugged(*command, cwd=tmp_path, script=script)
    assert (result.returncode, result.stderr) == (0, "")
    assert greeting.startswith("kernel total") and "block (1, 0, 0), thread (70, 0, 0)" in greeting
    assert answers[script[0]] == "(70, 1, 128, [128, 129, 130])"
    assert answers["p value, scale[0]"] == "(198, 3)"
    assert re.findall(r"\d\)([a-z]+)", answers["where"]) == ["total", "scaled"]
    assert answers["p t"] == "70"
    assert "scaled()->595" in answers["return"]
    assert answers["p mine, above"] == "(595, 598)"
    assert answers["p part[69:72], len(part)"] == "([592, 0, 598], 128)"
    assert "there is no memory at" in answers["p (values + 2**40)[0]"]
    assert "outside an array of 128" in answers["p part[128]"]
    assert "syncthreads()" in answers["ll"]
    sums = [sum(3 * i + 1 for i in range(start, start + 128)) for start in (0, 128)]
    assert answers["continue"] == f"sums {sums[0]} {sums[1] - 595}"


def test_a_request_that_nothing_meets_is_an_error(tmp_path):
    write(tmp_path, {"total.hip": PROGRAM})
    result = call("hip2py", "run", "--debug", "totl", "total.hip", cwd=tmp_path)
    assert result.returncode == 1 and "no kernel named totl was launched" in result.stderr
    result = call("hip2py", "run", "--debug", "total", "--thread", "0,1", "total.hip", cwd=tmp_path)
    assert result.returncode == 1 and "blocks of (128, 1, 1)" in result.stderr
    result = call("hip2py", "run", "--thread", "1", "total.hip", cwd=tmp_path)
    assert result.returncode == 2 and "needs --debug" in result.stderr


def test_breakpoint_stops_the_thread_that_reaches_it(tmp_path):
    write(tmp_path, {"fill.py": KERNEL})
    script = ["where", "p n, tile[7][5]", "up", "p n", "c"]
    result, greeting, answers = debugged(sys.executable, "fill.py", cwd=tmp_path, script=script)
    assert (result.returncode, result.stderr) == (0, "")
    assert greeting.startswith("kernel fill, block (1, 0, 0), thread (3, 2, 0)")
    assert re.findall(r"\((\d+)\)([a-z]+)", answers["where"]) == [("16", "fill"), *[("10", "factorial")] * 3]
    assert (answers["p n, tile[7][5]"], answers["p n"]) == ("(1, 2.5)", "2")
    assert answers["c"] == "out 6 6"

    result, _, answers = debugged(sys.executable, "fill.py", cwd=tmp_path, script=["quit"])
    assert (result.returncode, answers["quit"]) == (1, "")
