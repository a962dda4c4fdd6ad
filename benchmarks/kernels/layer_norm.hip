// A block of 96 threads scales each row to a mean of 0 and a variance of 1.
__global__ void layer_norm(const float* rows, int n, float* out) {
  __shared__ float sums[96];
  __shared__ float squares[96];
  int t = threadIdx.x, first = blockIdx.x * n;
  float sum = 0, square = 0;
  for (int k = t; k < n; k += blockDim.x) {
    sum += rows[first + k];
    square += rows[first + k] * rows[first + k];
  }
  sums[t] = sum;
  squares[t] = square;
  __syncthreads();
  for (int distance = 64; distance > 0; distance /= 2) {
    if (t < distance && t + distance < 96) {
      sums[t] += sums[t + distance];
      squares[t] += squares[t + distance];
    }
    __syncthreads();
  }
  float mean = sums[0] / n, scale = rsqrtf(squares[0] / n - mean * mean);
  for (int k = t; k < n; k += blockDim.x) out[first + k] = (rows[first + k] - mean) * scale;
}
