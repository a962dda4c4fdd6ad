// An inclusive prefix sum of each block's 256 values.
__global__ void scan(const int* values, int* out) {
  __shared__ int part[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  part[t] = values[i];
  __syncthreads();
  for (int distance = 1; distance < 256; distance <<= 1) {
    int earlier = t >= distance ? part[t - distance] : 0;
    __syncthreads();
    part[t] += earlier;
    __syncthreads();
  }
  out[i] = part[t];
}
