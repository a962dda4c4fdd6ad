// Rounds of integer multiplies, shifts and rotations.
__global__ void hash(int rounds, unsigned* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, h = i;
  for (int k = 0; k < rounds; k++) {
    h = (h ^ h >> 15) * 0x2545f491u + k;
    h = (h << 13 | h >> 19) ^ i;
  }
  out[i] = h;
}
