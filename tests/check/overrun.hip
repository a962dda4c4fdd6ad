// A small overrun is read back from the padding; a long one reaches no other allocation.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void overrun(int* small, int* other, long distance) {
  small[threadIdx.x] = threadIdx.x;
  small[distance] = -1;
  __syncthreads();
  if (threadIdx.x == 0) printf("%d %d\n", small[40], *other);
}

int main() {
  int *small, *other;
  hipMalloc(&small, 10 * sizeof(int));
  hipMalloc(&other, sizeof(int));
  hipMemset(other, 0, sizeof(int));
  overrun<<<1, 64>>>(small, other, other - small);
  return hipDeviceSynchronize();
}
