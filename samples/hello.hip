// A first HIP program: copy to the device, launch a kernel, copy back.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                    \
  do {                                                                 \
    hipError_t status = (call);                                        \
    if (status != hipSuccess) {                                        \
      fprintf(stderr, "%s: %s\n", #call, hipGetErrorString(status));   \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

// Squares each value in place. The first thread says hello.
__global__ void square(int* values, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) printf("Hello from the first of %d threads\n", gridDim.x * blockDim.x);
  if (i < n) values[i] *= values[i];
}

int main() {
  const int n = 1000;
  std::vector<int> values(n);
  for (int i = 0; i < n; ++i) values[i] = i + 1;

  int* on_device;
  CHECK(hipMalloc(&on_device, n * sizeof(int)));
  CHECK(hipMemcpy(on_device, values.data(), n * sizeof(int), hipMemcpyHostToDevice));
  square<<<(n + 255) / 256, 256>>>(on_device, n);
  CHECK(hipGetLastError());
  CHECK(hipMemcpy(values.data(), on_device, n * sizeof(int), hipMemcpyDeviceToHost));
  CHECK(hipFree(on_device));

  long sum = 0;
  for (int value : values) sum += value;
  printf("The first %d squares add up to %ld\n", n, sum);
}
