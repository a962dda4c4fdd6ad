kernel void stencil_2d(global const float* grid, int n, global float* out) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1) out[i] = 0.25f * (grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
}
