kernel void mandelbrot(int n, global int* out) {
  int i = get_global_id(0);
  float cx = (i % n) * (3.f / n) - 2, cy = (i / n) * (3.f / n) - 1.5f, x = 0, y = 0;
  int k = 0;
  while (k < 256 && x * x + y * y < 4) {
    float next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
    k++;
  }
  out[i] = k;
}
