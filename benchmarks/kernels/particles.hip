// Moves an array of structs in place.
struct Particle {
  float x, y, z, vx, vy, vz;
};

__global__ void particles(float step, Particle* particles) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Particle p = particles[i];
  p.vz -= 9.8f * step;
  p.x += p.vx * step;
  p.y += p.vy * step;
  p.z += p.vz * step;
  particles[i] = p;
}
