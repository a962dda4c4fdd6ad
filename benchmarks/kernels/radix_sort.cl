kernel void radix_sort(global const int* keys, global int* out) {
  local int ones[128];
  local int moved[128];
  int t = get_local_id(0), i = get_global_id(0), key = keys[i];
  for (int bit = 0; bit < 8; bit++) {
    int is_one = key >> bit & 1;
    ones[t] = is_one;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < 128; distance *= 2) {
      int earlier = t >= distance ? ones[t - distance] : 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      ones[t] += earlier;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    moved[is_one ? 127 - ones[127] + ones[t] : t - ones[t]] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    key = moved[t];
  }
  out[i] = key;
}
