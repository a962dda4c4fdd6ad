// A __device__ object whose vtable pointer is part of its initial value, and an exported function that returns bool.
#include "checked.h"

#include <hip/hip_bfloat16.h>

struct Shape {
  virtual __device__ int corners() = 0;
};
struct Triangle : Shape {
  __device__ int corners() override { return 3; }
};
static __device__ Triangle triangle;

__device__ bool is_below(hip_bfloat16 a, float2 b) { return a < hip_bfloat16(b.x); }

__device__ void call_through_base() {
  Shape* shape = &triangle;
  assert(shape->corners() == 3 && is_below(hip_bfloat16(3), make_float2(threadIdx.x, 0)) == (threadIdx.x > 3));
}

int main() { RUN(call_through_base, 8); }
