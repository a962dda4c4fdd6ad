// A sparse matrix in compressed rows times a vector: ragged loops and gathers.
__global__ void sparse_matvec(const int* starts, const int* columns, const float* values, const float* x, float* out) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
  out[row] = sum;
}
