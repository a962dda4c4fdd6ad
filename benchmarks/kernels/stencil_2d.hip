// One step of heat diffusion on a square.
__global__ void stencil_2d(const float* grid, int n, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1) out[i] = 0.25f * (grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
}
