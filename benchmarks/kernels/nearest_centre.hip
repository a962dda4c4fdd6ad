// The squared distance from each point, a row of its own, to the nearest of some centres.
__global__ void nearest_centre(const float* points, const float* centres, int length, int count, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float best = 1e30f;
  for (int centre = 0; centre < count; centre++) {
    float sum = 0;
    for (int k = 0; k < length; k++) {
      float gap = points[i * length + k] - centres[centre * length + k];
      sum += gap * gap;
    }
    best = fminf(best, sum);
  }
  out[i] = best;
}
