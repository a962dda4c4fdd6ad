kernel void add_small(global const float* a, global const float* b, int n, global float* out) {
  int i = get_global_id(0);
  if (i < n) out[i] = a[i] + b[i];
}
