// For programs that check themselves with assert, on the device or on the host.
#pragma once

#include <hip/hip_runtime.h>

template <class T> T* managed(size_t count) {
  T* values;
  assert(hipMallocManaged(&values, count * sizeof(T)) == hipSuccess);
  memset(static_cast<void*>(values), 0, count * sizeof(T));
  return values;
}

inline void finish() { assert(hipGetLastError() == hipSuccess && hipDeviceSynchronize() == hipSuccess); }

template <void (*Body)()> __global__ void count_finishers(int* finished) {
  Body();
  atomicAdd(finished, 1);
}

// Prints how many threads got to the end of Body.
template <void (*Body)()> void run(const char* name, dim3 block, dim3 grid = 1) {
  int* finished = managed<int>(1);
  count_finishers<Body><<<grid, block>>>(finished);
  finish();
  printf("%s: %d\n", name, *finished);
}
#define RUN(body, ...) run<body>(#body, __VA_ARGS__)

// The same well-mixed bits on both sides.
__host__ __device__ inline uint64_t scramble(uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0xd6e8feb86659fd93;
  return x ^ x >> 32;
}
