// The potential of point charges at each cell of a plane.
__global__ void coulomb(const float4* atoms, int count, int n, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < count; k++) {
    float4 atom = atoms[k];
    float dx = x / (float)n - atom.x, dy = y / (float)n - atom.y, dz = atom.z + 0.1f;
    sum += atom.w * rsqrtf(dx * dx + dy * dy + dz * dz);
  }
  out[y * n + x] = sum;
}
