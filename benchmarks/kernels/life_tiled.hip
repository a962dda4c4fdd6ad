// Eight generations of the game of life on each block's own 16x16 torus.
__global__ void life_tiled(const unsigned char* cells, int n, unsigned char* out) {
  __shared__ unsigned char tile[16][16];
  int tx = threadIdx.x, ty = threadIdx.y;
  int i = (blockIdx.y * 16 + ty) * n + blockIdx.x * 16 + tx;
  unsigned char alive = cells[i];
  for (int generation = 0; generation < 8; generation++) {
    tile[ty][tx] = alive;
    __syncthreads();
    int around = -alive;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++) around += tile[(ty + dy) & 15][(tx + dx) & 15];
    alive = around == 3 || (alive && around == 2);
    __syncthreads();
  }
  out[i] = alive;
}
