kernel void collatz(global int* out) {
  int i = get_global_id(0), steps = 0;
  for (unsigned long x = i + 1; x != 1; steps++) {
    if (x & 1) x = 3 * x + 1;
    else x >>= 1;
  }
  out[i] = steps;
}
