kernel void median(global const float* image, int n, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  float window[9];
  for (int k = 0; k < 9; k++) window[k] = image[(y + k / 3) * (n + 2) + x + k % 3];
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      float low = fmin(window[i], window[j]);
      window[j] = fmax(window[i], window[j]);
      window[i] = low;
    }
  }
  out[y * n + x] = window[4];
}
