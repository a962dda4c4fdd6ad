"""Deals a launch's blocks out to the workers, in increasing order."""

from hip2py.engine.native.deferred import settle
from hip2py.engine.native.system import (
    longjmp,
    map_zeros,
    munmap,
    pthread_attr_destroy,
    pthread_attr_getstack,
    pthread_getattr_np,
    pthread_self,
    sched_yield,
    setjmp,
    sleep_while,
    state,
    usleep,
    wake_all,
)
from hip2py.lang.functions import device
from hip2py.lang.primitives import (
    addr,
    atomic_load,
    atomic_store,
    atomicAdd,
    atomicCAS,
    atomicSub,
    clock64,
    local,
    memcpy,
)
from hip2py.lang.types import Ptr, i32, u32, u64, void
from hip2py.lower.abi import (
    ARGUMENTS_OFFSET,
    MOST_DEFERRED,
    MOST_DEFERRED_BYTES,
    REQUEST_BYTES,
    SCRATCH_MARGIN,
    Launch,
    Worker,
)

OUT_OF_MEMORY = 2
# Enough for the last chunks to even out the workers, and few enough to keep each one long.
_CHUNKS_A_WORKER = 32
# In ticks of the CPU's counter. Waking a thread takes longer than many kernels do, so idle workers
# stay awake for about a quarter of a millisecond.
_IDLE_TICKS = 750_000
_SPIN_TICKS = 30_000
_POLLS_BEFORE_YIELD = 200
_POLLS_BEFORE_HELP = 3000


@device
def prepare(worker: Ptr[Worker]) -> None:
    attributes = local(u64, 16)
    pthread_getattr_np(pthread_self(), attributes)
    pthread_attr_getstack(attributes, addr(worker.stack.start), addr(worker.stack.size))
    pthread_attr_destroy(attributes)


@device
def release(worker: Ptr[Worker]) -> None:
    if worker.scratch_bytes:
        munmap(worker.scratch, worker.scratch_bytes)
    if worker.copies:
        munmap(Ptr[void](worker.copies), MOST_DEFERRED * MOST_DEFERRED_BYTES)
    worker.scratch_bytes = worker.copies = 0


@device
def _has_scratch(worker: Ptr[Worker], size: u64) -> bool:
    if size > worker.scratch_bytes:
        release(worker)
        size = max(size, 1 << 20)
        worker.scratch = map_zeros(size)
        if not worker.scratch:
            return False
        worker.scratch_bytes = size
        # A masked load is very slow if its idle lanes, before a shared array, lie on a page never touched.
        Ptr[u64](u64(worker.scratch) + SCRATCH_MARGIN)[-1] = 0
    return True


@device
def work(worker: Ptr[Worker], launch: Ptr[Launch], just_once: bool = False) -> None:
    worker.launch = launch
    worker.host.size = 0
    worker.group = 0
    worker.frames.start = worker.stack.start
    worker.frames.size = u64(local(u64, 1)) - worker.stack.start
    if not _has_scratch(worker, launch.dynamic_shared_offset + launch.dynamic_shared_bytes + SCRATCH_MARGIN):
        atomic_store(addr(launch.error), OUT_OF_MEMORY)
    # A fault that ends the kernel comes back here.
    elif not setjmp(worker.jump_buffer):
        while not atomic_load(addr(launch.error)):
            first = atomicAdd(addr(launch.next_block), launch.chunk)
            if first >= launch.blocks:
                break
            row = first // launch.grid[0]
            worker.block[0] = first % launch.grid[0]
            worker.block[1] = row % launch.grid[1]
            worker.block[2] = row // launch.grid[1]
            launch.entry(worker, min(launch.chunk, launch.blocks - first))
            if launch.polls:
                atomicAdd(addr(launch.finished_blocks), 1)
            if just_once:
                break
    settle(worker)


@device
def _wait_for_zero(count: Ptr[u32]) -> None:
    if atomic_load(count):
        start = clock64()
        while atomic_load(count):
            waited = clock64() - start
            if waited > 20 * _IDLE_TICKS:
                usleep(100)
            elif waited > _SPIN_TICKS:
                sched_yield()


@device
def run(worker: Ptr[Worker], request: Ptr[Launch]) -> i32:
    """`request` is the start of a launch's record, then its arguments. The caller works too."""
    launch = worker.own_launch
    memcpy(launch, Ptr[void](request), u64(REQUEST_BYTES))
    memcpy(Ptr[void](launch) + ARGUMENTS_OFFSET, Ptr[void](request) + REQUEST_BYTES, request.argument_bytes)
    launch.blocks = u64(launch.grid[0]) * launch.grid[1] * launch.grid[2]
    launch.chunk = 1 if launch.polls else max(launch.blocks // (launch.workers * _CHUNKS_A_WORKER), 1)
    launch.next_block = 0
    launch.finished_blocks = 0
    launch.error = 0
    launch.arrived = 0
    # If another host thread has the pool, this one runs its kernel alone.
    pooled = launch.blocks > 1 and launch.workers > 1 and atomicCAS(addr(state.pool_taken), 0, 1) == 0
    if pooled:
        atomic_store(addr(state.job), launch)
        atomicAdd(addr(state.offers), 1)
        if atomic_load(addr(state.sleepers)):
            wake_all(addr(state.offers))
    work(worker, launch)
    if pooled:
        atomic_store(addr(state.job), None)
        _wait_for_zero(addr(state.busy))
        atomic_store(addr(state.pool_taken), 0)
    _wait_for_zero(addr(launch.extra_workers))
    return launch.error


@device
def serve(worker: Ptr[Worker]) -> None:
    """The life of a thread of the pool."""
    while True:
        seen = atomic_load(addr(state.offers))
        if atomic_load(addr(state.job)):
            atomicAdd(addr(state.busy), 1)
            if launch := atomic_load(addr(state.job)):
                work(worker, launch)
            atomicSub(addr(state.busy), 1)
        start = clock64()
        while atomic_load(addr(state.offers)) == seen:
            waited = clock64() - start
            if waited > _IDLE_TICKS:
                atomicAdd(addr(state.sleepers), 1)
                sleep_while(addr(state.offers), seen)
                atomicSub(addr(state.sleepers), 1)
            elif waited > _SPIN_TICKS:
                sched_yield()


@device
def assist(worker: Ptr[Worker], launch: Ptr[Launch]) -> None:
    """The life of a thread that was started for one block."""
    work(worker, launch, just_once=True)
    atomicSub(addr(launch.extra_workers), 1)


@device
def _start_waiting_block(worker: Ptr[Worker]) -> None:
    """On a GPU many blocks run at once, and may wait for each other. Give the next one a thread."""
    launch = worker.launch
    if atomic_load(addr(launch.next_block)) < launch.blocks:
        atomicAdd(addr(launch.extra_workers), 1)
        if not state.add_worker(worker):
            atomicSub(addr(launch.extra_workers), 1)


@device
def hip2py_wait(worker: Ptr[Worker]) -> None:
    """One more turn of a loop that waits for memory to change."""
    worker.spins += 1
    if worker.spins > _POLLS_BEFORE_YIELD:
        if atomic_load(addr(worker.launch.error)):
            longjmp(worker.jump_buffer, 1)
        sched_yield()
        if worker.spins % _POLLS_BEFORE_HELP == 0:
            # While blocks finish, this is a busy lock, and more threads would only make it worse.
            finished = atomic_load(addr(worker.launch.finished_blocks))
            if finished == worker.finished_seen:
                _start_waiting_block(worker)
            worker.finished_seen = finished


@device
def hip2py_grid_sync(worker: Ptr[Worker]) -> None:
    launch = worker.launch
    phase = atomic_load(addr(launch.grid_phase))
    if atomicAdd(addr(launch.arrived), 1) + 1 == launch.blocks:
        atomic_store(addr(launch.arrived), 0)
        atomicAdd(addr(launch.grid_phase), 1)
        return
    _start_waiting_block(worker)
    worker.spins = 0
    while atomic_load(addr(launch.grid_phase)) == phase:
        hip2py_wait(worker)
