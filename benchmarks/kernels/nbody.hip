// All-pairs gravity: a uniform inner loop with a square root.
__global__ void nbody(const float* x, const float* y, const float* z, int n, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float px = x[i], py = y[i], pz = z[i], ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float dx = x[j] - px, dy = y[j] - py, dz = z[j] - pz;
    float r = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 1e-3f);
    r = r * r * r;
    ax += dx * r;
    ay += dy * r;
    az += dz * r;
  }
  out[i] = ax + ay + az;
}
