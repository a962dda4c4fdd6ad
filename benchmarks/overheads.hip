// The HIP side of overheads.py. `overheads MEASURE SIZE` prints a line for each figure: its value, then its name.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>
#include <vector>

__global__ void add(float* sum, const float* more, float scale, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] += scale * more[i];
}

// Every block passes a number from its last thread to its first, and the grid's last block stores it.
__global__ void relay(unsigned* out) {
  __shared__ unsigned passed[64];
  passed[threadIdx.x] = blockIdx.x + threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 0 && passed[63] == gridDim.x + 62) *out += gridDim.x;
}

static void check(bool succeeded) {
  if (succeeded) return;
  fputs("a call failed, or a result is wrong\n", stderr);
  exit(1);
}

template <class Calls> static void time(const char* name, int runs, Calls calls) {
  double best = 1e9;
  while (runs--) {
    auto start = std::chrono::steady_clock::now();
    calls();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  check(hipGetLastError() == hipSuccess);
  printf("%.9f %s\n", best, name);
}

template <class T> static T* zeros(size_t count) {
  T* memory;
  check(hipMalloc(&memory, count * sizeof(T)) == hipSuccess && hipMemset(memory, 0, count * sizeof(T)) == hipSuccess);
  return memory;
}

template <class T> static T fetch(const T* device) {
  T value;
  check(hipMemcpy(&value, device, sizeof value, hipMemcpyDeviceToHost) == hipSuccess);
  return value;
}

static void copies(size_t bytes) {
  std::vector<char> host(bytes);
  char* device = zeros<char>(bytes);
  time("fill", 10, [&] { hipMemset(device, 7, bytes); });
  time("copy", 10, [&] { hipMemcpy(host.data(), device, bytes, hipMemcpyDeviceToHost); });
  check(std::count(host.begin(), host.end(), 7) == ptrdiff_t(bytes));
  time("copy to new memory", 10, [&] {
    char* fresh;
    hipMalloc(&fresh, bytes);
    hipMemcpy(fresh, host.data(), bytes, hipMemcpyHostToDevice);
    check(fetch(fresh + bytes - 1) == 7);
    hipFree(fresh);
  });
  hipMemset(device, 9, bytes);
  time("copy of rows", 10, [&] { hipMemcpy2D(host.data(), 2048, device, 2048, 1024, bytes / 2048, hipMemcpyDeviceToHost); });
  check(std::count(host.begin(), host.end(), 9) == ptrdiff_t(bytes / 2));
}

static void calls(int runs) {
  const int n = 4096;
  float *sum = zeros<float>(n), *ones = zeros<float>(n), one = 1, milliseconds;
  unsigned* out = zeros<unsigned>(1);
  auto launch = [&] { add<<<n / 256, 256>>>(sum, ones, 2, n), hipDeviceSynchronize(); };
  time("hipMemcpy of 4 bytes", runs, [&] { hipMemcpy(ones, &one, sizeof one, hipMemcpyHostToDevice); });
  time("first launch of a process, from the cache", 1, launch);
  time("first launch of a second kernel", 1, [&] { relay<<<16, 64>>>(out), hipDeviceSynchronize(); });
  time("launch of 16 blocks with 4 arguments", runs, launch);
  check(fetch(sum) == 2 * (runs + 1) && fetch(out) == 16);
  time("hipMemset of 4 bytes", runs, [&] { hipMemset(out, 0, sizeof *out); });
  time("hipMalloc, hipMemset and hipFree of 1 MB", runs, [] { hipFree(zeros<char>(1 << 20)); });
  hipEvent_t start, stop;
  hipEventCreate(&start), hipEventCreate(&stop);
  time("two events, a wait and the time between", runs, [&] {
    hipEventRecord(start), hipEventRecord(stop), hipEventSynchronize(stop);
    hipEventElapsedTime(&milliseconds, start, stop);
  });
}

static void relays(unsigned launches, unsigned blocks) {
  const int runs = 20;
  unsigned* out = zeros<unsigned>(1);
  time("time", runs, [&] {
    for (unsigned launch = 0; launch < launches; ++launch) relay<<<blocks, 64>>>(out);
    hipDeviceSynchronize();
  });
  check(fetch(out) == runs * launches * blocks);
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (word == "VmHWM:" && status >> word) printf("%s peak KiB\n", word.c_str());
}

int main(int, char** argv) {
  const std::string measure = argv[1];
  const size_t size = atol(argv[2]);
  if (measure == "copies") copies(size);
  else if (measure == "calls") calls(size);
  else if (measure == "grid") relays(1, size);
  else if (measure == "launches") relays(size, 4);
  else check(false);
}
