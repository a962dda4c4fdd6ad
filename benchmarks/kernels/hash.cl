kernel void hash(int rounds, global unsigned* out) {
  unsigned i = get_global_id(0), h = i;
  for (int k = 0; k < rounds; k++) {
    h = (h ^ h >> 15) * 0x2545f491u + k;
    h = (h << 13 | h >> 19) ^ i;
  }
  out[i] = h;
}
