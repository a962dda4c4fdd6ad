// Each block adds its part to one total, with no atomic.
#include <hip/hip_runtime.h>

__global__ void add_parts(int* total) {
  if (threadIdx.x == 0) *total += blockIdx.x + 1;  // FAULT: race
}

int main() {
  int* total;
  hipMalloc(&total, sizeof(int));
  hipMemset(total, 0, sizeof(int));
  add_parts<<<4, 64>>>(total);
  hipFree(total);
}
