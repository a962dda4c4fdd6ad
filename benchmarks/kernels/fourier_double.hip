// Sums a damped Fourier series in double precision.
__global__ void fourier_double(const double* x, int terms, double* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int k = 1; k <= terms; k++) sum += sin(k * x[i]) * exp(-0.1 * k * x[i]);
  out[i] = sum;
}
