"""Times an OpenCL kernel: `opencl_driver.py KERNEL.cl ARGUMENTS`, with the arguments that run.py describes."""

import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl


def main(source: Path, words: list[str]) -> None:
    grid_x, grid_y, block_x, block_y = map(int, words[:4])
    context = cl.Context(dev_type=cl.device_type.CPU)
    queue = cl.CommandQueue(context)
    kernel = cl.Kernel(cl.Program(context, source.read_text()).build(), source.stem)
    arguments = []
    for path in words[6:]:
        data = np.fromfile(path, np.uint8)
        if path.endswith(".scalar"):
            arguments.append(data.tobytes())
        else:
            arguments.append(cl.Buffer(context, cl.mem_flags.READ_WRITE, data.size))
            cl.enqueue_copy(queue, arguments[-1], data)
    kernel.set_args(*arguments)

    def launch() -> float:
        start = time.perf_counter()
        cl.enqueue_nd_range_kernel(queue, kernel, (grid_x * block_x, grid_y * block_y), (block_x, block_y))
        queue.finish()
        return time.perf_counter() - start

    first = launch()
    cl.enqueue_copy(queue, data, arguments[-1])
    data.tofile(words[5])
    times, spent = [], 0.0
    while len(times) < 3 or spent < float(words[4]):
        times.append(launch())
        spent += times[-1]
    print(first, min(times))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
