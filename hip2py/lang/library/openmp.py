"""The interface of AMD's OpenMP device runtime. A HIP kernel is in SPMD mode: its block is one team."""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.library.block import smid, thread_in_block, threads_in_block
from hip2py.lang.primitives import (
    atomic_load,
    atomic_store,
    ballot,
    current_device,
    lane_id,
    syncthreads_count,
    warpSize,
)
from hip2py.lang.types import Ptr, i32, u32, u64, void
from hip2py.lang.variables import shared

__all__ = """
    omp_get_device_num omp_ext_get_warp_id omp_ext_get_lane_id omp_ext_get_master_thread_id omp_ext_get_smid
    omp_ext_is_spmd_mode omp_ext_get_active_threads_mask kmpc_global_num_threads kmpc_bound_thread_num
    kmpc_bound_num_threads kmpc_in_parallel kmpc_amd_worker_start kmpc_amd_worker_end kmpc_amd_master_start
    kmpc_amd_master_end kmpc_amd_master_terminate
""".split()

# Shared memory starts with any contents, so "active" is a value that it is unlikely to hold by chance.
ACTIVE = 0x6F6D7041
master_state = shared(u32)
worker_state = shared(u32)


@device
def omp_get_device_num() -> i32:
    return current_device()


@device
def omp_ext_get_warp_id() -> i32:
    return thread_in_block() // warpSize


@device
def omp_ext_get_lane_id() -> i32:
    return i32(lane_id())


@device
def omp_ext_get_master_thread_id() -> i32:
    return 0


@device
def omp_ext_get_smid() -> i32:
    return i32(smid())


@device
def omp_ext_is_spmd_mode() -> i32:
    return 1


@device
def omp_ext_get_active_threads_mask() -> u64:
    return ballot(True)


@device
def kmpc_global_num_threads(location: Ptr[void]) -> i32:
    return threads_in_block()


@device
def kmpc_bound_thread_num(location: Ptr[void]) -> i32:
    return thread_in_block()


@device
def kmpc_bound_num_threads(location: Ptr[void]) -> i32:
    return threads_in_block()


@device
def kmpc_in_parallel(location: Ptr[void]) -> i32:
    return i32(threads_in_block() > 1)


# A master wavefront and the workers take turns. Whichever side waits matches each of the other's barriers.


@device
def wait_while_active(state: Ptr[u32]) -> None:
    while syncthreads_count(False) == 0 and atomic_load(state) == ACTIVE:
        pass


@device
def end_turn(state: Ptr[u32]) -> None:
    # The vote tells this barrier from the program's own. Clearing the state first would end the wait too soon.
    syncthreads_count(True)
    atomic_store(state, u32(0))


@device
def kmpc_amd_worker_start(location: Ptr[void], thread: i32) -> None:
    wait_while_active(master_state)
    atomic_store(worker_state, u32(ACTIVE))


@device
def kmpc_amd_worker_end(location: Ptr[void], thread: i32) -> None:
    end_turn(worker_state)


@device
def kmpc_amd_master_start(location: Ptr[void], thread: i32) -> None:
    atomic_store(master_state, u32(ACTIVE))


@device
def kmpc_amd_master_end(location: Ptr[void], thread: i32) -> None:
    end_turn(master_state)
    wait_while_active(worker_state)


@device
def kmpc_amd_master_terminate(location: Ptr[void], thread: i32) -> None:
    end_turn(master_state)
