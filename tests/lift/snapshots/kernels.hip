// One of each construct, to pin how kernels read.
#include <hip/hip_runtime.h>
#include <cassert>

#define TILE 16
constexpr float SCALE = 0.1f;
enum class Mode : unsigned char { Copy, Scale, Clear = 9 };

// A body with its flags.
struct Body {
  float3 position;  // in metres
  unsigned kind : 3, alive : 1;
  __device__ float height() const { return position.z; }
};

struct Span {
  float* data;
  __device__ Span(float* start, int skip) : data(start + skip) {}
  __device__ float& operator[](int i) { return data[i]; }
};

__constant__ int weights[2][2] = {{1, 2}, {3}};
__device__ const char* names[] = {"it's", "\"\"\"\n\\"};
__managed__ int visits = 7;

__device__ inline Body lifted(Body body, const float& by) {
  body.position.z += by * SCALE;
  return body;
}

template <class T> __device__ T twice(T x) { return x + x; }

// Each block sums its slice of `values`.
__global__ void __launch_bounds__(TILE * TILE) block_sum(const float* values, float* totals, int n) {
  __shared__ float part[TILE * TILE];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  part[t] = i < n ? values[i] : 0.0f;
  __syncthreads();
  /* Halve the live range
     in each step. */
  for (int half = TILE * TILE / 2; half > 0; half >>= 1) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) totals[blockIdx.x] = part[0];
}

__global__ void update(Body* bodies, float* out, unsigned n, Mode mode, const char* in) {
  if (!bodies || n == 0) return;
  assert(n < 4096);
  Span span(out, 1);
  int lambda = 0, __next = 0;
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) {
    if (!bodies[i].alive || in[i] == '-') continue;
    switch (mode) {
      case Mode::Copy: span[__next++] = bodies[i].height(); break;
      case Mode::Scale: bodies[i] = lifted(bodies[i], twice(2.5f)); break;
      default: bodies[i].kind = twice(lambda) / 3 % weights[i & 1][0];
    }
  }
  for (int i = 3; i >= 0; i--) lambda += i > 1 && names[i & 1][0] ? -i : i / 2u;
  do lambda = __shfl_down(lambda, 1); while (lambda > warpSize);
  atomicAdd(&visits, lambda);
}
