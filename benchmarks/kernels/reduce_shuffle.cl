__attribute__((intel_reqd_sub_group_size(32)))
kernel void reduce_shuffle(global const float* values, global float* out) {
  local float part[8];
  int t = get_local_id(0);
  float sum = values[get_global_id(0)];
  for (int distance = 16; distance > 0; distance >>= 1) sum += sub_group_shuffle_xor(sum, distance);
  if (t % 32 == 0) part[t / 32] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t == 0) {
    for (int group = 1; group < 8; group++) sum += part[group];
    out[get_group_id(0)] = sum;
  }
}
