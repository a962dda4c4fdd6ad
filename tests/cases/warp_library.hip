// Matches, reductions, AMD's lane moves, cooperative groups and the OpenMP device interface.
#include "checked.h"

#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;
const unsigned long long EVERY_LANE = ~0ull >> (64 - warpSize), EVERY_THIRD = 0x9249249249249249 & EVERY_LANE;

__device__ void matches_and_reductions() {
  int lane = __lane_id(), same;
  assert(__match_any(lane % 3) == (EVERY_THIRD << lane % 3 & EVERY_LANE));
  assert(__match_any_sync(EVERY_LANE, lane ? 0.0 : -0.0) == (lane ? EVERY_LANE - 1 : 1));
  assert(__match_all(1.5f, &same) == EVERY_LANE && same && !__match_all_sync(EVERY_LANE, lane, &same) && !same);
  assert(__reduce_add_sync(EVERY_LANE, lane) == warpSize * (warpSize - 1) / 2);
  assert(__reduce_max_sync(EVERY_LANE, float(-lane)) == 0);
  assert((__lanemask_lt() | __lanemask_eq() | __lanemask_gt()) == EVERY_LANE);
  if (lane % 3 == 0) {
    assert(__reduce_or_sync(EVERY_THIRD, 1ull << lane) == EVERY_THIRD && __reduce_min_sync(EVERY_THIRD, lane + 4) == 4);
    assert(__all_sync(EVERY_THIRD, lane % 3 == 0) && !__any_sync(EVERY_THIRD, lane == 1));
    assert(__shfl_sync(EVERY_THIRD, lane * 0.5, 6) == 3);
  }
}

__device__ void lane_moves() {
  int lane = __lane_id(), value = 100 + lane;
  assert(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) == lane);
  assert(__builtin_amdgcn_readlane(value, 5) == 105 && __builtin_amdgcn_readfirstlane(value) == 100);
  assert(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 9), value) == 100 + (lane ^ 9));
  assert(__builtin_amdgcn_ds_permute(4 * (lane / 2), value) == (lane < warpSize / 2 ? 101 + 2 * lane : 0));
  assert(__builtin_amdgcn_ds_swizzle(value, 0x141f) == 100 + (lane ^ 5));
  assert(__builtin_amdgcn_ds_swizzle(value, 0x801b) == 100 + (lane ^ 3));
  assert(__builtin_amdgcn_update_dpp(-1, value, 0xb1, 15, 15, false) == 100 + (lane ^ 1));
  assert(__builtin_amdgcn_update_dpp(-1, value, 0x112, 15, 15, false) == (lane % 16 < 2 ? -1 : value - 2));
  assert(__builtin_amdgcn_update_dpp(-1, value, 0x101, 15, 15, true) == (lane % 16 == 15 ? 0 : value + 1));
  assert(__builtin_amdgcn_update_dpp(-1, value, 0x140, 1, 3, false) == (lane < 8 ? 115 - lane : -1));
}

__device__ void groups() {
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  unsigned t = block.thread_rank(), first = t & ~7;
  assert(tile.meta_group_rank() == t / 8 && tile.meta_group_size() == 16 && tile.ballot(t % 2) == 0xaa);
  assert(cg::reduce(tile, t, cg::plus<unsigned>()) == 8 * first + 28 && cg::exclusive_scan(tile, 2) == 2 * (t % 8));
  assert(tile.shfl(make_double2(t, -1), 3) == make_double2(first + 3, -1));
  assert(cg::binary_partition(tile, t % 8 < 3).size() == (t % 8 < 3 ? 3 : 5));
  if (t % 4 == 1) {
    cg::coalesced_group active = cg::coalesced_threads();
    assert(active.size() == warpSize / 4 && active.thread_rank() == t % warpSize / 4);
    assert(active.shfl(t, 2) == t / warpSize * warpSize + 9 && active.ballot(t % warpSize == 5) == 2);
    assert(cg::tiled_partition(active, 2).shfl_down(t, 1) == (t | 4));
  }
}

extern "C" {
__device__ int omp_get_device_num(), omp_ext_get_warp_id(), omp_ext_get_lane_id(), omp_ext_get_master_thread_id();
__device__ int omp_ext_get_smid(), omp_ext_is_spmd_mode();
__device__ unsigned long long omp_ext_get_active_threads_mask();
__device__ int __kmpc_global_num_threads(void*), __kmpc_bound_thread_num(void*), __kmpc_bound_num_threads(void*);
__device__ int __kmpc_in_parallel(void*);
__device__ void __kmpc_amd_worker_start(void*, int), __kmpc_amd_worker_end(void*, int), __kmpc_amd_master_start(void*, int);
__device__ void __kmpc_amd_master_end(void*, int), __kmpc_amd_master_terminate(void*, int);
}

__device__ void openmp_queries() {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  assert(omp_ext_get_warp_id() == t / warpSize && omp_ext_get_lane_id() == t % warpSize && omp_ext_is_spmd_mode());
  assert(omp_get_device_num() == 0 && omp_ext_get_master_thread_id() == 0 && omp_ext_get_smid() == __smid());
  assert(__kmpc_bound_thread_num(nullptr) == t && __kmpc_bound_num_threads(nullptr) == 128);
  assert(__kmpc_global_num_threads(nullptr) == 128 && __kmpc_in_parallel(nullptr));
  if (t % warpSize % 3 == 0) assert(omp_ext_get_active_threads_mask() == EVERY_THIRD);
}

// Each of the two waits is a barrier between a thread's write and its mirror image's read.
__device__ void openmp_barriers() {
  __shared__ int first[128], second[128];
  int t = threadIdx.x;
  first[t] = t + blockIdx.x;
  __kmpc_amd_worker_start(nullptr, t);
  assert(first[127 - t] == 127 - t + blockIdx.x);
  __kmpc_amd_worker_end(nullptr, t);
  __kmpc_amd_master_start(nullptr, t);
  second[t] = t + blockIdx.x;
  __kmpc_amd_master_end(nullptr, t);
  assert(second[127 - t] == 127 - t + blockIdx.x);
  __kmpc_amd_master_terminate(nullptr, t);
}

int main() {
  RUN(matches_and_reductions, 128);
  RUN(lane_moves, 128);
  RUN(groups, dim3(16, 8));
  RUN(openmp_queries, dim3(16, 8));
  RUN(openmp_barriers, 128, 3);
}
