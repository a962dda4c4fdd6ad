// What the runtime does on a card in its own way. An argument picks a failure to end with.
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

#define OK(call) assert((call) == hipSuccess)

__global__ void slow_store(int* word, int value) {
  for (long long start = wall_clock64(); wall_clock64() - start < 20'000'000;) {}
  *word = value;
}
__global__ void add(int* word, int value) { *word += value; }

// More shared memory than a card allows as static, and some dynamic beside it.
__global__ void much_shared(int* out) {
  __shared__ int fixed[14000];
  extern __shared__ int extra[];
  for (int i = threadIdx.x; i < 14000; i += blockDim.x) fixed[i] = i;
  extra[threadIdx.x] = -1;
  __syncthreads();
  atomicAdd(out, fixed[13999 - threadIdx.x] + fixed[threadIdx.x] + extra[63 - threadIdx.x]);
}

struct __attribute__((packed)) Wire {
  char tag;
  int word;
  double real;
  unsigned bits : 20;
};
__global__ void unaligned(Wire* wires, char* bytes, int* out) {
  Wire copy = wires[1];
  copy.word += 1;
  wires[2] = copy;
  wires[2].bits += 1;
  int word;
  memcpy(&word, bytes + 1, 4);
  memset(bytes + 3, 7, 8);
  *out = word + wires[2].word + int(wires[2].real) + wires[2].bits;
}

__global__ void heap(int* out) {
  int* own = (int*)malloc(40);
  own[9] = threadIdx.x;
  atomicAdd(out, own[9]);
  free(own);
}

__global__ void fail(int* wild) {
  if (threadIdx.x == 0 && blockIdx.x == 0) printf("before the end\n");
  assert(wild || threadIdx.x != 5 || blockIdx.x != 2);
  if (wild) *wild = 1;
}

int fetch(int* word) {
  int value;
  OK(hipMemcpy(&value, word, 4, hipMemcpyDeviceToHost));
  return value;
}

int main(int count, char** words) {
  int *word, *pinned;
  OK(hipMalloc(&word, 64));
  if (count > 1) {
    if (!strcmp(words[1], "refused")) (void)hipStreamWaitValue32(0, word, 1, 0, ~0u);
    fail<<<4, 32>>>(strcmp(words[1], "wild") ? nullptr : (int*)64);
    printf("status %d\n", hipDeviceSynchronize());
    return 0;
  }
  hipDeviceProp_t properties;
  OK(hipGetDeviceProperties(&properties, 0));
  assert(properties.warpSize == 32 && !strstr(properties.name, "CPU"));
  void* too_much;
  assert(hipMalloc(&too_much, properties.totalGlobalMem - 4096) == hipErrorOutOfMemory);
  assert(hipGetLastError() == hipErrorOutOfMemory);

  hipStream_t first, second;
  hipEvent_t start, stop;
  OK(hipHostMalloc(&pinned, 8));
  OK(hipStreamCreate(&first));
  OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  add<<<1, 1>>>(word, 0);
  OK(hipEventRecord(start, first));
  slow_store<<<1, 1, 0, first>>>(word, 40);
  OK(hipEventRecord(stop, first));
  assert(hipEventQuery(stop) == hipErrorNotReady && hipStreamQuery(first) == hipErrorNotReady);
  OK(hipStreamWaitEvent(second, stop, 0));
  add<<<1, 1, 0, second>>>(word, 2);
  OK(hipMemcpyAsync(pinned, word, 4, hipMemcpyDeviceToHost, second));
  OK(hipLaunchHostFunc(second, [](void* data) { ++*(int*)data; }, pinned));
  OK(hipMemcpyAsync(word, pinned, 4, hipMemcpyHostToDevice, second));
  OK(hipStreamSynchronize(second));
  float milliseconds;
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  assert(fetch(word) == 43 && milliseconds >= 19);

  std::thread([&] { add<<<1, 1>>>(word, 7); }).join();
  assert(fetch(word) == 50);
  OK(hipStreamWriteValue64(0, word, 0x500000003, 0));
  assert(fetch(word) == 3 && fetch(word + 1) == 5);

  std::vector<int> own(1024, 4);
  OK(hipHostRegister(own.data(), 4096, 0));
  add<<<1, 1>>>(own.data(), 1);
  OK(hipHostUnregister(own.data()));
  assert(own[0] == 5);

  OK(hipMemset(word, 0, 4));
  much_shared<<<1, 64, 256>>>(word);
  assert(fetch(word) == 64 * 13998);
  OK(hipMemset(word, 0, 4));
  heap<<<1, 8>>>(word);
  assert(fetch(word) == 28);

  Wire* wires;
  char* bytes;
  OK(hipMallocManaged(&wires, 3 * sizeof(Wire)));
  OK(hipMallocAsync((void**)&bytes, 16, first));
  OK(hipMemsetAsync(bytes, 1, 16, first));
  wires[1] = {'a', 10, 200.0, 3000};
  OK(hipMemPrefetchAsync(wires, 3 * sizeof(Wire), 0, first));
  unaligned<<<1, 1, 0, first>>>(wires, bytes, word);
  OK(hipFreeAsync(bytes, first));
  assert(fetch(word) == 0x01010101 + 11 + 200 + 3001);

  add<<<dim3(1, 70000), 1>>>(word, 0);
  assert(hipGetLastError() == hipErrorInvalidConfiguration);
  puts("done");
}
