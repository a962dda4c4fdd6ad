// Patterns that look like races, or like reads of uninitialised memory, and are not.
#include <hip/hip_runtime.h>

#include <cstdio>

struct Padded {
  char tag;
  double value;
};

struct Results {
  float sum;
  int locked_count, lock, changed, blocks_done, total, partial[4], lockstep;
  unsigned char bytes[4 * 128 + 1];
  Padded copies[2];
};

__global__ void patterns(Results* r, Padded* fresh) {
  __shared__ volatile int part[128];
  int t = threadIdx.x;
  // Neighbouring wavefronts and blocks write different bytes of one word.
  r->bytes[blockIdx.x * 128 + t + 1] = t;
  r->changed = 1;
  if (blockIdx.x == 0) {
    unsigned seen = __float_as_uint(r->sum), expected;
    do {
      expected = seen;
      seen = atomicCAS((unsigned*)&r->sum, expected, __float_as_uint(__uint_as_float(expected) + t));
    } while (seen != expected);
  }
  part[t] = t;
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step; step /= 2) part[t] += part[t + step];
  if (t) return;
  __syncthreads();

  while (atomicCAS(&r->lock, 0, 1)) {
  }
  r->locked_count += 128;
  r->lockstep = part[0];
  __threadfence();
  atomicExch(&r->lock, 0);

  r->partial[blockIdx.x] = 1;
  __threadfence();
  if (atomicAdd(&r->blocks_done, 1) < gridDim.x - 1) return;
  for (int count : r->partial) r->total += count;
  fresh->tag = 1, fresh->value = 2;
  r->copies[0] = *fresh;
}

int main() {
  Results *on_device, r;
  Padded* fresh;
  hipMalloc(&on_device, sizeof r);
  hipMalloc(&fresh, sizeof *fresh);
  hipMemset(on_device, 0, sizeof r);
  patterns<<<4, 128>>>(on_device, fresh);
  hipMemcpy(&r, on_device, sizeof r, hipMemcpyDeviceToHost);
  printf("%g %d %d %d %d\n", r.sum, r.locked_count, r.changed, r.total, r.lockstep);
  hipFree(on_device);
  hipFree(fresh);
}
