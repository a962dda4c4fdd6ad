kernel void transpose(global const float* matrix, int n, global float* out) {
  local float tile[32][33];
  int tx = get_local_id(0), ty = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (int row = ty; row < 32; row += 8) tile[row][tx] = matrix[(top + row) * n + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = ty; row < 32; row += 8) out[(left + row) * n + top + tx] = tile[tx][row];
}
