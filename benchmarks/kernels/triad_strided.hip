// A grid-stride loop over doubles.
__global__ void triad_strided(const double* a, const double* b, int n, double* out) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = a[i] + 3 * b[i];
}
