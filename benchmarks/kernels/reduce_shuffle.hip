// Each block sums 256 values by shuffles within groups of 32 lanes.
__global__ void reduce_shuffle(const float* values, float* out) {
  __shared__ float part[8];
  int t = threadIdx.x;
  float sum = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int distance = 16; distance > 0; distance >>= 1) sum += __shfl_xor(sum, distance, 32);
  if (t % 32 == 0) part[t / 32] = sum;
  __syncthreads();
  if (t == 0) {
    for (int group = 1; group < 8; group++) sum += part[group];
    out[blockIdx.x] = sum;
  }
}
