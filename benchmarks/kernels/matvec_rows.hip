// A matrix times a vector with a thread for each row, so neighbours read far apart.
__global__ void matvec_rows(const float* matrix, const float* x, int n, float* out) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += matrix[row * n + k] * x[k];
  out[row] = sum;
}
