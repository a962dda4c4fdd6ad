// Meant to reverse an array. It has two bugs for hip2py to find: see docs/tutorial.md.
#include <hip/hip_runtime.h>

constexpr int N = 128;

__global__ void reverse(int* values) {
  __shared__ int tile[N];
  int t = threadIdx.x;

  tile[t] = values[t];
  values[t] = tile[N - t];
}

int main() {
  int values[N], *on_device;
  for (int i = 0; i < N; i++) values[i] = i;
  hipMalloc(&on_device, sizeof values);
  hipMemcpy(on_device, values, sizeof values, hipMemcpyHostToDevice);
  reverse<<<1, N>>>(on_device);
  hipFree(on_device);
}
