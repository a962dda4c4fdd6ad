kernel void scan(global const int* values, global int* out) {
  local int part[256];
  int t = get_local_id(0), i = get_global_id(0);
  part[t] = values[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < 256; distance <<= 1) {
    int earlier = t >= distance ? part[t - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    part[t] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = part[t];
}
