// Multiplies each 8x8 block of an image by a matrix on both sides, as a cosine transform does.
__global__ void block_transform(const float* image, const float* basis, int n, float* out) {
  __shared__ float cells[8][8];
  __shared__ float halfway[8][8];
  int tx = threadIdx.x, ty = threadIdx.y;
  int i = (blockIdx.y * 8 + ty) * n + blockIdx.x * 8 + tx;
  cells[ty][tx] = image[i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += basis[ty * 8 + k] * cells[k][tx];
  halfway[ty][tx] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 8; k++) sum += halfway[ty][k] * basis[tx * 8 + k];
  out[i] = sum;
}
