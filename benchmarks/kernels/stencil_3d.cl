kernel void stencil_3d(global const float* grid, int n, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || x >= n - 1 || y < 1 || y >= n - 1) return;
  for (int z = 1; z < n - 1; z++) {
    int i = (z * n + y) * n + x;
    out[i] = grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n] + grid[i - n * n] + grid[i + n * n] - 6 * grid[i];
  }
}
