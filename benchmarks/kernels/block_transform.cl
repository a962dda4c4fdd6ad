kernel void block_transform(global const float* image, global const float* basis, int n, global float* out) {
  local float cells[8][8];
  local float halfway[8][8];
  int tx = get_local_id(0), ty = get_local_id(1);
  int i = (get_group_id(1) * 8 + ty) * n + get_group_id(0) * 8 + tx;
  cells[ty][tx] = image[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += basis[ty * 8 + k] * cells[k][tx];
  halfway[ty][tx] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int k = 0; k < 8; k++) sum += halfway[ty][k] * basis[tx * 8 + k];
  out[i] = sum;
}
