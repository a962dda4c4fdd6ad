kernel void blend_bytes(global const unsigned char* a, global const unsigned char* b, global unsigned char* out) {
  int i = get_global_id(0);
  out[i] = (a[i] + b[i]) / 2;
}
