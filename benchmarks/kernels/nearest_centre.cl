kernel void nearest_centre(global const float* points, global const float* centres, int length, int count, global float* out) {
  int i = get_global_id(0);
  float best = 1e30f;
  for (int centre = 0; centre < count; centre++) {
    float sum = 0;
    for (int k = 0; k < length; k++) {
      float gap = points[i * length + k] - centres[centre * length + k];
      sum += gap * gap;
    }
    best = fmin(best, sum);
  }
  out[i] = best;
}
