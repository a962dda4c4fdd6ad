// Each block sorts 128 keys of 8 bits, a bit at a time, with a scan for each.
__global__ void radix_sort(const int* keys, int* out) {
  __shared__ int ones[128];
  __shared__ int moved[128];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i];
  for (int bit = 0; bit < 8; bit++) {
    int is_one = key >> bit & 1;
    ones[t] = is_one;
    __syncthreads();
    for (int distance = 1; distance < 128; distance *= 2) {
      int earlier = t >= distance ? ones[t - distance] : 0;
      __syncthreads();
      ones[t] += earlier;
      __syncthreads();
    }
    moved[is_one ? 127 - ones[127] + ones[t] : t - ones[t]] = key;
    __syncthreads();
    key = moved[t];
  }
  out[i] = key;
}
