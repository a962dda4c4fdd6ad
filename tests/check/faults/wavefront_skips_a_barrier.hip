// A whole wavefront skips the first barrier, so the two pair up wrongly.
#include <hip/hip_runtime.h>

__global__ void skew(int n) {
  if (threadIdx.x < n) __syncthreads();  // FAULT: barrier-divergence
  __syncthreads();
}

int main() { skew<<<1, 128>>>(64); }
