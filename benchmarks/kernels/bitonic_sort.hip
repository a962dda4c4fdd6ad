// Each block sorts 256 keys in shared memory.
__global__ void bitonic_sort(const int* keys, int* out) {
  __shared__ int part[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  part[t] = keys[i];
  __syncthreads();
  for (int size = 2; size <= 256; size <<= 1) {
    for (int distance = size >> 1; distance > 0; distance >>= 1) {
      int other = t ^ distance;
      if (other > t) {
        int mine = part[t], theirs = part[other];
        if ((mine > theirs) == ((t & size) == 0)) {
          part[t] = theirs;
          part[other] = mine;
        }
      }
      __syncthreads();
    }
  }
  out[i] = part[t];
}
