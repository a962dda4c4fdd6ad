kernel void chunk_sums(global const int* values, global int* out) {
  int i = get_global_id(0), sum = 0;
  for (int k = 0; k < 64; k++) sum += values[i * 64 + k];
  out[i] = sum;
}
