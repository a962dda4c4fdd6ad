// A 7 x 7 filter that takes the pixels beyond the edge as zero.
__global__ void convolution(const float* image, const float* weights, int n, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -3; dy <= 3; dy++) {
    for (int dx = -3; dx <= 3; dx++) {
      int u = x + dx, v = y + dy;
      if (u >= 0 && u < n && v >= 0 && v < n) sum += image[v * n + u] * weights[(dy + 3) * 7 + dx + 3];
    }
  }
  out[y * n + x] = sum;
}
