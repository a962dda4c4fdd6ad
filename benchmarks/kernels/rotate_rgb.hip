// Turns an image of three bytes a pixel by a quarter.
__global__ void rotate_rgb(const unsigned char* image, int n, unsigned char* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  for (int colour = 0; colour < 3; colour++) out[3 * (y * n + x) + colour] = image[3 * (x * n + n - 1 - y) + colour];
}
