kernel void triad_strided(global const double* a, global const double* b, int n, global double* out) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = a[i] + 3 * b[i];
}
