// Counts bytes with atomics in shared memory, then adds each block's counts to the total.
__global__ void histogram(const unsigned char* bytes, int n, int* out) {
  __shared__ int counts[256];
  int t = threadIdx.x;
  counts[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&counts[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&out[t], counts[t]);
}
