// Each thread sums a stretch of its own.
__global__ void chunk_sums(const int* values, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int k = 0; k < 64; k++) sum += values[i * 64 + k];
  out[i] = sum;
}
