"""Launching kernels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hip2py.runtime import occupancy, refusals
from hip2py.runtime.devices import Triple, devices, stream_of
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.launch import Launch
from hip2py.runtime.modules import functions
from hip2py.runtime.status import HipError, require
from hip2py.runtime.streams import events

_MOST_REPEATS = 64


def hipLaunchKernel(stub: int, grid: CData, block: CData, arguments: CData, shared: int, handle: int) -> None:
    stream, function = stream_of(handle), functions[stub]
    key = (grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream.device)
    repeat = function.repeats.get(key)
    if repeat and arguments and repeat.run(arguments):
        return
    try:
        launch = Launch(function, stream.device, key[:3], key[3:6], shared, arguments)
    except HipError as error:
        refusals.note(function.symbol, error.code, key[:3], key[3:6], shared)
        raise
    stream.submit(launch)
    if key not in function.repeats and len(function.repeats) < _MOST_REPEATS:
        function.repeats[key] = launch.as_repeat(stream.device)


@contextmanager
def _between(start: int, stop: int, stream: int) -> Iterator[None]:
    require(all(event in events.objects for event in (start, stop) if event))
    if start:
        events[start].record(stream_of(stream))
    yield
    if stop:
        events[stop].record(stream_of(stream))


def hipExtLaunchKernel(
    stub: int,
    grid: CData,
    block: CData,
    arguments: CData,
    shared: int,
    stream: int,
    start: int,
    stop: int,
    flags: int,
) -> None:
    with _between(start, stop, stream):
        hipLaunchKernel(stub, grid, block, arguments, shared, stream)


def hipExtLaunchMultiKernelMultiDevice(launches: CData, count: int, flags: int) -> None:
    require(launches and 0 < count <= len(devices))
    for one in launches[0:count]:
        hipLaunchKernel(one.func, one.gridDim, one.blockDim, one.args, one.sharedMem, one.stream)


def _launch_together(
    stub: int, grid: Triple, block: Triple, arguments: CData, shared: int, handle: int
) -> None:
    stream = stream_of(handle)
    launch = Launch(functions[stub], stream.device, grid, block, shared, arguments, cooperative=True)
    resident = occupancy.resident_blocks(launch.shape, shared)
    require(grid[0] * grid[1] * grid[2] <= resident, hip.hipErrorCooperativeLaunchTooLarge)
    stream.submit(launch)


def hipLaunchCooperativeKernel(
    stub: int, grid: CData, block: CData, arguments: CData, shared: int, stream: int
) -> None:
    _launch_together(stub, (grid.x, grid.y, grid.z), (block.x, block.y, block.z), arguments, shared, stream)


def hipModuleLaunchKernel(function: int, *rest: Any) -> None:
    grid, block, (shared, handle, arguments, extra) = rest[:3], rest[3:6], rest[6:]
    require(function in functions.objects, hip.hipErrorInvalidHandle)
    require(all(grid + block))
    stream = stream_of(handle)
    stream.submit(Launch(functions[function], stream.device, grid, block, shared, arguments, extra))


def hipExtModuleLaunchKernel(function: int, *rest: Any) -> None:
    """Its grid is counted in threads. A GPU would also accept a last block that is not whole."""
    threads, block, (shared, stream, arguments, extra, start, stop, _) = rest[:3], rest[3:6], rest[6:]
    require(all(block))
    grid, left_over = zip(*map(divmod, threads, block), strict=True)
    require(not any(left_over), hip.hipErrorNotSupported)
    with _between(start, stop, stream):
        hipModuleLaunchKernel(function, *grid, *block, shared, stream, arguments, extra)


def hipModuleLaunchCooperativeKernel(function: int, *rest: Any) -> None:
    grid, block, (shared, stream, arguments) = rest[:3], rest[3:6], rest[6:]
    _launch_together(function, grid, block, arguments, shared, stream)
