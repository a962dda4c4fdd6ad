kernel void kepler(global const double* mean, global const double* eccentricity, global double* out) {
  int i = get_global_id(0);
  double angle = 3, step;
  do {
    step = (angle - eccentricity[i] * sin(angle) - mean[i]) / (1 - eccentricity[i] * cos(angle));
    angle -= step;
  } while (fabs(step) > 1e-10);
  out[i] = angle;
}
