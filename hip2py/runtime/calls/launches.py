"""Launching kernels."""

from hip2py.runtime import occupancy
from hip2py.runtime.devices import Triple, stream_of
from hip2py.runtime.interface import CData, hip
from hip2py.runtime.launch import Launch
from hip2py.runtime.modules import functions
from hip2py.runtime.status import require
from hip2py.runtime.streams import events


def hipLaunchKernel(stub: int, grid: CData, block: CData, arguments: CData, shared: int, handle: int) -> None:
    stream = stream_of(handle)
    sizes = (grid.x, grid.y, grid.z), (block.x, block.y, block.z)
    stream.submit(Launch(functions[stub], stream.device, *sizes, shared, arguments))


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
    require(all(event in events.objects for event in (start, stop) if event))
    if start:
        events[start].record(stream_of(stream))
    hipLaunchKernel(stub, grid, block, arguments, shared, stream)
    if stop:
        events[stop].record(stream_of(stream))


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


def hipModuleLaunchKernel(
    function: int,
    gx: int,
    gy: int,
    gz: int,
    bx: int,
    by: int,
    bz: int,
    shared: int,
    handle: int,
    arguments: CData,
    extra: CData,
) -> None:
    require(function in functions.objects, hip.hipErrorInvalidHandle)
    require(all((gx, gy, gz, bx, by, bz)))
    stream = stream_of(handle)
    stream.submit(
        Launch(functions[function], stream.device, (gx, gy, gz), (bx, by, bz), shared, arguments, extra)
    )


def hipModuleLaunchCooperativeKernel(
    function: int,
    gx: int,
    gy: int,
    gz: int,
    bx: int,
    by: int,
    bz: int,
    shared: int,
    stream: int,
    arguments: CData,
) -> None:
    _launch_together(function, (gx, gy, gz), (bx, by, bz), arguments, shared, stream)
