"""orbit.hip, translated by hip2py."""  # checksum 761d1c56
# Planets around a sun, with a small vector class and managed memory.
from __future__ import annotations  # isort: skip_file
from hip2py.hostcode import host, run_main
from hip2py.lang import addr, device, f64, kernel, Ptr, Ref, sizeof, sqrt, Struct, threadIdx, uninitialized
from orbit_library import cout, endl, fixed, hipDeviceSynchronize, hipFree, hipMallocManaged, initialize_ioinit, setprecision, SOURCE_MAP  # noqa: F401

PLANETS = 4
STEPS = 1000
STEP = 0.001

class Vec(Struct):
    x: f64
    y: f64

    @device
    def __mul__(self, k: f64) -> Vec:
        return Vec(self.x * k, self.y * k)

    @device
    def length(self) -> f64:
        return sqrt(self.x * self.x + self.y * self.y)

    @device
    def __iadd__(self, other: Ref[Vec]) -> None:
        self.x += other.x
        self.y += other.y

class Planet(Struct):
    position: Vec
    velocity: Vec

# The pull of a sun at the origin.
@device
def gravity(position: Vec) -> Vec:
    distance = position.length()
    return position * (-1.0 / (distance * distance * distance))

@kernel
def advance(planets: Ptr[Planet]) -> None:
    planet = planets[threadIdx.x]
    for step in range(STEPS):
        planet.velocity += gravity(planet.position) * STEP
        planet.position += planet.velocity * STEP
    planets[threadIdx.x] = planet

@host
def main() -> None:
    planets = uninitialized(Ptr[Planet])
    hipMallocManaged(addr(planets), PLANETS * sizeof(Planet), 1)
    for i in range(PLANETS):
        radius = f64(i + 1)
        planets[i] = Planet(Vec(radius, 0.0), Vec(0.0, 1.0 / sqrt(radius)))  # a circular orbit
    advance[1, PLANETS](planets)
    hipDeviceSynchronize()
    cout << fixed << setprecision(2)
    for i in range(PLANETS):
        cout << "planet " << i << " is at distance " << planets[i].position.length() << endl
    hipFree(planets)

if __name__ == "__main__":
    run_main(main, initializers=[initialize_ioinit])
