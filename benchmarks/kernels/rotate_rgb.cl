kernel void rotate_rgb(global const uchar* image, int n, global uchar* out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= n || y >= n) return;
  for (int colour = 0; colour < 3; colour++) out[3 * (y * n + x) + colour] = image[3 * (x * n + n - 1 - y) + colour];
}
