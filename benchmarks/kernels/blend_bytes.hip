// The mean of two images of bytes.
__global__ void blend_bytes(const unsigned char* a, const unsigned char* b, unsigned char* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (a[i] + b[i]) / 2;
}
