// Counts the letters of a text, in shared memory first and then across blocks.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstring>

#define LETTERS 26
#define THREADS 64

__global__ void count_letters(const char* text, int length, unsigned* counts) {
  __shared__ unsigned own[LETTERS];
  if (threadIdx.x < LETTERS) own[threadIdx.x] = 0;
  __syncthreads();

  // Each thread takes every so-manyth character.
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    char letter = text[i];
    if (letter >= 'a' && letter <= 'z') atomicAdd(&own[letter - 'a'], 1);
  }
  __syncthreads();

  if (threadIdx.x < LETTERS) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

int main(int argc, char** argv) {
  const char* text = argc > 1 ? argv[1] : "a wavefront is a vector";
  int length = strlen(text);
  unsigned counts[LETTERS];

  char* device_text;
  unsigned* device_counts;
  hipMalloc(&device_text, length);
  hipMalloc(&device_counts, sizeof counts);
  hipMemcpy(device_text, text, length, hipMemcpyHostToDevice);
  hipMemset(device_counts, 0, sizeof counts);
  count_letters<<<4, THREADS>>>(device_text, length, device_counts);
  hipMemcpy(counts, device_counts, sizeof counts, hipMemcpyDeviceToHost);
  hipFree(device_text);
  hipFree(device_counts);

  for (int i = 0; i < LETTERS; i++) {
    if (counts[i]) printf("%c %u\n", 'a' + i, counts[i]);
  }
}
