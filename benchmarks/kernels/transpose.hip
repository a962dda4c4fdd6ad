// A transpose through a padded tile of shared memory.
__global__ void transpose(const float* matrix, int n, float* out) {
  __shared__ float tile[32][33];
  int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int row = ty; row < 32; row += 8) tile[row][tx] = matrix[(top + row) * n + left + tx];
  __syncthreads();
  for (int row = ty; row < 32; row += 8) out[(left + row) * n + top + tx] = tile[tx][row];
}
