// Each block sums 256 values in a tree, with a barrier at each level.
__global__ void reduce_barrier(const float* values, float* out) {
  __shared__ float part[256];
  int t = threadIdx.x;
  part[t] = values[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  for (int stride = 128; stride > 0; stride >>= 1) {
    if (t < stride) part[t] += part[t + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}
