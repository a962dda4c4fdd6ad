// A matrix product straight from global memory, in 16 x 16 blocks that overhang the edge.
__global__ void matmul_naive(const float* a, const float* b, int n, float* out) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  out[row * n + column] = sum;
}
