// A matrix product through 32 x 32 tiles of shared memory.
__global__ void matmul_tiled(const float* a, const float* b, int n, float* out) {
  __shared__ float a_tile[32][32];
  __shared__ float b_tile[32][32];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 32 + ty, column = blockIdx.x * 32 + tx;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += a_tile[ty][k] * b_tile[k][tx];
    __syncthreads();
  }
  out[row * n + column] = sum;
}
