// Each pair of launches writes one word from two streams. Only the marked ones lack an order.
#include <hip/hip_runtime.h>

__global__ void set(int* p) { *p = 1; }
__global__ void add(int* p) { *p += 1; }
__global__ void clash(int* p) { *p = 2; }  // kernels

int main() {
  int *words, *pinned;
  hipStream_t a, b, alone;
  hipEvent_t event;
  hipMalloc(&words, 64), hipHostMalloc(&pinned, 4), hipEventCreate(&event);
  hipStreamCreate(&a), hipStreamCreate(&b), hipStreamCreateWithFlags(&alone, hipStreamNonBlocking);
  int* p = words;
  auto pair = [&](hipStream_t first, hipStream_t second, auto between) {
    set<<<1, 1, 0, first>>>(++p);
    between();
    add<<<1, 1, 0, second>>>(p);
  };
  pair(a, a, [] {});
  pair(a, 0, [] {});
  pair(0, b, [] {});
  pair(a, b, [&] { hipEventRecord(event, a), hipStreamWaitEvent(b, event); });
  pair(a, b, [&] { hipEventRecord(event, 0); });
  pair(a, alone, [&] { hipEventRecord(event, a), hipEventSynchronize(event); });
  pair(a, alone, [&] { while (hipStreamQuery(a)) {} });
  pair(a, alone, [&] { hipStreamSynchronize(0); });
  pair(alone, a, [&] { hipDeviceSynchronize(); });
  pair(a, alone, [&] { hipMemcpy(pinned, p, 4, hipMemcpyDeviceToHost); });

  hipEventRecord(event, a);
  set<<<1, 1, 0, a>>>(++p);
  hipStreamWaitEvent(b, event);
  clash<<<1, 1, 0, b>>>(p);
  set<<<1, 1, 0, alone>>>(++p);
  hipMemcpy(pinned, p, 4, hipMemcpyDeviceToHost);  // copy
  hipFree(words), hipHostFree(pinned);
}
