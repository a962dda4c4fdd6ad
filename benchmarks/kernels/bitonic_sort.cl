kernel void bitonic_sort(global const int* keys, global int* out) {
  local int part[256];
  int t = get_local_id(0), i = get_global_id(0);
  part[t] = keys[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int size = 2; size <= 256; size <<= 1) {
    for (int distance = size >> 1; distance > 0; distance >>= 1) {
      int other = t ^ distance;
      if (other > t) {
        int mine = part[t], theirs = part[other];
        if ((mine > theirs) == ((t & size) == 0)) {
          part[t] = theirs;
          part[other] = mine;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[i] = part[t];
}
