// Three bytes in and one out, in blocks of 100 threads.
__global__ void grayscale(const unsigned char* rgb, int n, unsigned char* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
