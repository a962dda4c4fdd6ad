// Prints the best times of hipMemcpy and hipMemset over argv[1] bytes.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

template <class Call> static double best_time(Call call) {
  double best = 1e9;
  for (int run = 0; run < 6; ++run) {
    auto start = std::chrono::steady_clock::now();
    if (call() != hipSuccess || hipDeviceSynchronize() != hipSuccess) exit(1);
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

int main(int, char** argv) {
  size_t bytes = atol(argv[1]);
  char *host = static_cast<char*>(malloc(bytes)), *device;
  if (hipMalloc(&device, bytes) != hipSuccess) return 1;
  double fill = best_time([&] { return hipMemset(device, 7, bytes); });
  double copy = best_time([&] { return hipMemcpy(host, device, bytes, hipMemcpyDeviceToHost); });
  printf("%.9f %.9f\n", copy, fill);
  return hipFree(device) != hipSuccess || std::count(host, host + bytes, 7) != ptrdiff_t(bytes);
}
