kernel void matmul_tiled(global const float* a, global const float* b, int n, global float* out) {
  local float a_tile[32][32];
  local float b_tile[32][32];
  int tx = get_local_id(0), ty = get_local_id(1), row = get_group_id(1) * 32 + ty, column = get_group_id(0) * 32 + tx;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; k++) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}
