// Planets around a sun, with a small vector class and managed memory.
#include <hip/hip_runtime.h>

#include <cmath>
#include <iomanip>
#include <iostream>

constexpr int PLANETS = 4, STEPS = 1000;
constexpr double STEP = 0.001;

struct Vec {
  double x, y;
  __host__ __device__ Vec operator*(double k) const { return {x * k, y * k}; }
  __host__ __device__ double length() const { return sqrt(x * x + y * y); }
  __device__ void operator+=(const Vec& other) {
    x += other.x;
    y += other.y;
  }
};

struct Planet {
  Vec position;
  Vec velocity;
};

// The pull of a sun at the origin.
__device__ Vec gravity(Vec position) {
  double distance = position.length();
  return position * (-1 / (distance * distance * distance));
}

__global__ void advance(Planet* planets) {
  Planet planet = planets[threadIdx.x];
  for (int step = 0; step < STEPS; step++) {
    planet.velocity += gravity(planet.position) * STEP;
    planet.position += planet.velocity * STEP;
  }
  planets[threadIdx.x] = planet;
}

int main() {
  Planet* planets;
  hipMallocManaged(&planets, PLANETS * sizeof(Planet));
  for (int i = 0; i < PLANETS; i++) {
    double radius = i + 1;
    planets[i] = {{radius, 0}, {0, 1 / std::sqrt(radius)}};  // a circular orbit
  }
  advance<<<1, PLANETS>>>(planets);
  hipDeviceSynchronize();

  std::cout << std::fixed << std::setprecision(2);
  for (int i = 0; i < PLANETS; i++) {
    std::cout << "planet " << i << " is at distance " << planets[i].position.length() << std::endl;
  }
  hipFree(planets);
}
