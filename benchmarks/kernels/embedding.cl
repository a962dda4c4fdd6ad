kernel void embedding(global const float* table, global const int* chosen, int length, int total, global float* out) {
  int i = get_global_id(0);
  if (i < total) out[i] = table[chosen[i / length] * length + i % length];
}
