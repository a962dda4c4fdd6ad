"""Runs on an NVIDIA card, and skips where there is none."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from commands import call, output_of

import hip2py
from hip2py.cuda.driver import card

HERE = Path(__file__).parent
CASES = sorted((HERE.parent / "cases").glob("*.hip"))
NOT_ON_A_CARD = {
    "library_integers",  # It uses instructions that only AMD's 64-lane devices have.
    "library_math_accuracy",  # It expects exact powers, which libdevice's pow does not give.
}
kernels = runpy.run_path(str(HERE / "card_kernels.py"))

try:
    card()
except hip2py.Hip2pyError as error:
    pytest.skip(error.message, allow_module_level=True)


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


def run(*words):
    return call("hip2py", "run", "--device", "cuda", *words)


@pytest.mark.parametrize("case", [c for c in CASES if c.stem not in NOT_ON_A_CARD], ids=lambda c: c.stem)
def test_case(case):
    status, result = case.with_suffix(".exit"), run(case)
    assert (result.stdout, result.stderr) == (case.with_suffix(".out").read_text(), "")
    assert result.returncode == (int(status.read_text()) if status.exists() else 0)


def test_streams_events_and_memory():
    assert output_of("hip2py", "run", "--device", "cuda", HERE / "runtime.hip") == "done\n"


def test_failures_are_reported():
    result = run(HERE / "runtime.hip", "--", "assert")
    assert (result.returncode, result.stdout) == (1, "before the end\nstatus 719\n")
    assert "runtime.hip:54:" in result.stderr and "block (2, 0, 0), thread (5, 0, 0)" in result.stderr
    result = run(HERE / "runtime.hip", "--", "wild")
    assert result.returncode == 1 and "status 700" in result.stdout and "invalid-pointer" in result.stderr
    result = run(HERE / "runtime.hip", "--", "refused")
    assert result.returncode == 1 and "hipStreamWaitValue32 does not work on a CUDA device" in result.stderr


def assert_same_as_on_cpu(cupy, kernel, grid, block, given, out):
    on_card = cupy.asarray(out)
    kernel[grid, block](given, out)
    hip2py.on_card(kernel)[grid, block](cupy.asarray(given), on_card)
    assert out.any()
    np.testing.assert_array_equal(on_card.get(), out)


@pytest.mark.parametrize("block", [32, 77])
def test_python_warps_part_and_meet_as_on_the_cpu(cupy, block):
    seeds = np.random.default_rng(0).integers(0, 2**32, 200 * block, np.uint32)
    assert_same_as_on_cpu(cupy, kernels["part_and_meet"], 200, block, seeds, np.zeros_like(seeds))


def test_python_numbers_convert_as_on_the_cpu(cupy):
    values = np.random.default_rng(0).integers(0, 2**32, 4096, np.uint32).view(np.float32)
    values[:6] = [np.nan, np.inf, -np.inf, 7, 2**31, -0.5]
    assert_same_as_on_cpu(cupy, kernels["numbers"], 16, 256, values, np.zeros(8 * 4096, np.int64))


def test_python_arrays_are_used_in_place(cupy):
    torch = pytest.importorskip("torch")
    scale = hip2py.on_card(kernels["scale"])[4, 32]
    for values in cupy.arange(1, 101, dtype="f4"), torch.arange(1.0, 101, device="cuda"):
        scale(values, 2, 100)
        np.testing.assert_allclose(values.tolist(), np.arange(2, 202, 2), 1e-5)
        with pytest.raises(ValueError, match="not contiguous"):
            scale(values[::2], 2, 50)
    with pytest.raises(TypeError, match="argument values of scale: expected an array on the card"):
        scale(np.ones(100, "f4"), 2, 100)
    with pytest.raises(TypeError, match="expected an array of float32, not of float64"):
        scale(cupy.ones(100), 2, 100)
    with pytest.raises(hip2py.KernelFault, match="the factor is not zero"):
        scale(values, 0, 100)
    scale(values, 0.5, 100)
    assert values[99].item() == pytest.approx(100, 1e-5)


def test_loaded_kernels_and_variables(cupy):
    module = hip2py.load(HERE / "loaded.hip", device="cuda")
    module.weights = [1, 2, 3]
    points = cupy.ones((5, 4), "f4")
    module.weigh[1, 5](points)
    assert points[:, 3].tolist() == [6] * 5 and cupy.asarray(module.calls).item() == 5
