kernel void convolution(global const float* image, global const float* weights, int n, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int dy = -3; dy <= 3; dy++) {
    for (int dx = -3; dx <= 3; dx++) {
      int u = x + dx, v = y + dy;
      if (u >= 0 && u < n && v >= 0 && v < n) sum += image[v * n + u] * weights[(dy + 3) * 7 + dx + 3];
    }
  }
  out[y * n + x] = sum;
}
