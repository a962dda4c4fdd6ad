kernel void nbody(global const float* x, global const float* y, global const float* z, int n, global float* out) {
  int i = get_global_id(0);
  float px = x[i], py = y[i], pz = z[i], ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float dx = x[j] - px, dy = y[j] - py, dz = z[j] - pz;
    float r = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + 1e-3f);
    r = r * r * r;
    ax += dx * r;
    ay += dy * r;
    az += dz * r;
  }
  out[i] = ax + ay + az;
}
