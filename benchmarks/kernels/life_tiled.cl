kernel void life_tiled(global const uchar* cells, int n, global uchar* out) {
  local uchar tile[16][16];
  int tx = get_local_id(0), ty = get_local_id(1);
  int i = (get_group_id(1) * 16 + ty) * n + get_group_id(0) * 16 + tx;
  uchar alive = cells[i];
  for (int generation = 0; generation < 8; generation++) {
    tile[ty][tx] = alive;
    barrier(CLK_LOCAL_MEM_FENCE);
    int around = -alive;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++) around += tile[(ty + dy) & 15][(tx + dx) & 15];
    alive = around == 3 || (alive && around == 2);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = alive;
}
