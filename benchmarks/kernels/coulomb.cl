kernel void coulomb(global const float4* atoms, int count, int n, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < count; k++) {
    float4 atom = atoms[k];
    float dx = x / (float)n - atom.x, dy = y / (float)n - atom.y, dz = atom.z + 0.1f;
    sum += atom.w * rsqrt(dx * dx + dy * dy + dz * dz);
  }
  out[y * n + x] = sum;
}
