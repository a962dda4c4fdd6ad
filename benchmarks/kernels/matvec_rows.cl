kernel void matvec_rows(global const float* matrix, global const float* x, int n, global float* out) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += matrix[row * n + k] * x[k];
  out[row] = sum;
}
