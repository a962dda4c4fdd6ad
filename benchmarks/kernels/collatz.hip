// Steps to reach 1, in 64 bits: neighbouring threads branch and finish differently.
__global__ void collatz(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
  for (unsigned long x = i + 1; x != 1; steps++) {
    if (x & 1) x = 3 * x + 1;
    else x >>= 1;
  }
  out[i] = steps;
}
