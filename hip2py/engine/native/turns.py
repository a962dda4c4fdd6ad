"""Runs the groups of a block in turns, as the GPU does its wavefronts."""

from hip2py.engine.native.pool import hip2py_grid_sync, hip2py_wait
from hip2py.lang.functions import device
from hip2py.lang.primitives import local
from hip2py.lang.types import Func, Ptr, u8, u32, u64, void
from hip2py.lower.abi import AT_GRID_BARRIER, FINISHED, POLLING, Worker

_MOST_GROUPS = 1024
Start = Func[[Ptr[Worker], Ptr[void]], None]
Resume = Func[[Ptr[void]], None]


@device
def hip2py_take_turns(
    worker: Ptr[Worker], start: Start, frames: Ptr[void], frame_bytes: u64, groups: u32
) -> None:
    stopped = local(u8, _MOST_GROUPS)
    worker.counting = 0
    worker.spins = 0
    started = False
    # A barrier opens when no group is left polling; those that have finished are not waited for.
    only_polling = False
    while True:
        latest = u8(FINISHED)
        for group in range(groups):
            if not started or (stopped[group] == POLLING if only_polling else stopped[group] != FINISHED):
                frame = frames + group * frame_bytes
                worker.group = group
                worker.stopped = FINISHED
                if started:
                    Ptr[Resume](frame)[0](frame)
                else:
                    start(worker, frame)
                stopped[group] = worker.stopped
            latest = max(latest, stopped[group])
        started = True
        only_polling = latest == POLLING
        if latest == FINISHED:
            return
        if only_polling:
            hip2py_wait(worker)
            continue
        if latest == AT_GRID_BARRIER:
            hip2py_grid_sync(worker)
        worker.spins = 0
        worker.counted = worker.counting
        worker.counting = 0
