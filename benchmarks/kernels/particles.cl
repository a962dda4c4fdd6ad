struct Particle {
  float x, y, z, vx, vy, vz;
};

kernel void particles(float step, global struct Particle* particles) {
  int i = get_global_id(0);
  struct Particle p = particles[i];
  p.vz -= 9.8f * step;
  p.x += p.vx * step;
  p.y += p.vy * step;
  p.z += p.vz * step;
  particles[i] = p;
}
