// A block sum that every thread reads, used twice with no barrier after the read. That is a race, but a common
// one, and on a GPU no wavefront gets far enough ahead to lose it.
#include "checked.h"

__device__ int block_sum(int value) {
  __shared__ int parts[32];
  for (int distance = warpSize / 2; distance; distance /= 2) value += __shfl_xor(value, distance);
  if (threadIdx.x % warpSize == 0) parts[threadIdx.x / warpSize] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int part = 1; part < blockDim.x / warpSize; ++part) parts[0] += parts[part];
  }
  __syncthreads();
  return parts[0];
}

__device__ void mean_and_spread() {
  int t = threadIdx.x, mean = block_sum(2 * t) / 256;
  int spread = block_sum(abs(2 * t - mean));
  assert(mean == 255 && spread == 2 * 128 * 128);
}

int main() { RUN(mean_and_spread, 256, 2); }
