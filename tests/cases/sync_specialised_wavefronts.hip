// Wavefronts with different jobs meet at barriers in different places, or wait for one another in memory.
#include "checked.h"

extern "C" {
__device__ void __kmpc_amd_worker_start(void*, int), __kmpc_amd_worker_end(void*, int);
__device__ void __kmpc_amd_master_start(void*, int), __kmpc_amd_master_end(void*, int);
__device__ void __kmpc_amd_master_terminate(void*, int);
}

__device__ void producer_and_consumers() {
  __shared__ int item;
  if (threadIdx.x >= warpSize) {
    for (int round = 0; round < 3; ++round) {
      __syncthreads();
      assert(item == 10 * round + blockIdx.x);
      __syncthreads();
    }
  } else {
    for (int round = 0; round < 3; ++round) {
      if (threadIdx.x == 0) item = 10 * round + blockIdx.x;
      __syncthreads();
      __syncthreads();
    }
  }
}

// Each wavefront takes its turn after the next one has had its own.
__device__ void last_wavefront_first() {
  __shared__ int turn;
  int wavefront = threadIdx.x / warpSize;
  if (threadIdx.x == 0) turn = blockDim.x / warpSize - 1;
  __syncthreads();
  while (*static_cast<volatile int*>(&turn) > wavefront) {}
  if (__lane_id() == 0) assert(atomicSub(&turn, 1) == wavefront);
}

// The master sets a task and waits for the workers, which use a barrier of their own on the way.
__device__ void openmp_master_and_workers() {
  __shared__ int task, answer;
  int t = threadIdx.x;
  if (t < warpSize) {
    __kmpc_amd_master_start(nullptr, t);
    if (t == 0) task = 3, answer = 0;
    __kmpc_amd_master_end(nullptr, t);
    assert(answer == 3 * (blockDim.x - warpSize));
    __kmpc_amd_master_terminate(nullptr, t);
  } else {
    __kmpc_amd_worker_start(nullptr, t);
    __syncthreads();
    atomicAdd(&answer, task);
    __kmpc_amd_worker_end(nullptr, t);
  }
}

int main() {
  RUN(producer_and_consumers, 192, 3);
  RUN(last_wavefront_first, 192, 3);
  RUN(openmp_master_and_workers, 192, 3);
}
