kernel void fourier_double(global const double* x, int terms, global double* out) {
  int i = get_global_id(0);
  double sum = 0;
  for (int k = 1; k <= terms; k++) sum += sin(k * x[i]) * exp(-0.1 * k * x[i]);
  out[i] = sum;
}
