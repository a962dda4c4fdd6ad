// Solves Kepler's equation by Newton's method, in as many steps as each thread needs.
__global__ void kepler(const double* mean, const double* eccentricity, double* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double angle = 3, step;
  do {
    step = (angle - eccentricity[i] * sin(angle) - mean[i]) / (1 - eccentricity[i] * cos(angle));
    angle -= step;
  } while (fabs(step) > 1e-10);
  out[i] = angle;
}
