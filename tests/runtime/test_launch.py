from hip2py.lang import Ptr, device, i64, kernel, wall_clock64
from hip2py.runtime.launch import reads_the_clock


@device
def now() -> i64:
    return wall_clock64()


@kernel
def timed(out: Ptr[i64]) -> None:
    out[0] = now()


@kernel
def untimed(out: Ptr[i64]) -> None:
    out[0] = 1


def test_kernels_that_read_the_clock_are_recognised():
    assert reads_the_clock(timed) and not reads_the_clock(untimed)
