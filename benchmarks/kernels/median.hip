// A 3 x 3 median filter that sorts a local array.
__global__ void median(const float* image, int n, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float window[9];
  for (int k = 0; k < 9; k++) window[k] = image[(y + k / 3) * (n + 2) + x + k % 3];
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      float low = fminf(window[i], window[j]);
      window[j] = fmaxf(window[i], window[j]);
      window[i] = low;
    }
  }
  out[y * n + x] = window[4];
}
