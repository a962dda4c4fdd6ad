"""The built-ins that the lowering implements. docs/language.md says what each does."""

from typing import NamedTuple, TypeVar

from hip2py.lang.functions import primitive
from hip2py.lang.types import CType, Ptr, i8, i32, i64, u32, u64, void

__all__ = """
    threadIdx blockIdx blockDim gridDim warpSize lane_id current_device syncthreads syncthreads_count
    syncwarp grid_sync threadfence pause ballot read_lane read_first_lane atomicAdd atomicSub atomicAnd
    atomicOr atomicXor atomicMin atomicMax atomicExch atomicInc atomicDec atomicCAS atomic_load
    atomic_store sqrt floor ceil trunc rint fabs copysign fmin fmax fma cdiv cmod popc clz ctz brev bswap
    memcpy memmove memset malloc free printf clock64 trap unreachable unsupported addr bitcast local
    uninitialized
""".split()

T = TypeVar("T")


class Register(NamedTuple):
    """A value that depends on the launch or on the thread."""

    name: str
    type: CType


class Coordinates:
    def __init__(self, name: str) -> None:
        self.x, self.y, self.z = (Register(f"{name}.{axis}", u32) for axis in "xyz")


threadIdx = Coordinates("threadIdx")
blockIdx = Coordinates("blockIdx")
blockDim = Coordinates("blockDim")
gridDim = Coordinates("gridDim")
warpSize = Register("warpSize", i32)


# Position


@primitive
def lane_id() -> u32: ...


@primitive
def current_device() -> i32: ...


# Barriers


@primitive
def syncthreads() -> None: ...


@primitive
def syncthreads_count(predicate: bool) -> i32: ...


@primitive
def syncwarp() -> None: ...


@primitive
def grid_sync() -> None: ...


@primitive
def threadfence() -> None: ...


@primitive
def pause() -> None: ...


# Wavefronts


@primitive
def ballot(predicate: bool) -> u64: ...


@primitive
def read_lane(value: T, lane: i32) -> T: ...


@primitive
def read_first_lane(value: T) -> T: ...


# Atomics


@primitive
def atomicAdd(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicSub(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicAnd(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicOr(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicXor(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicMin(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicMax(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicExch(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicInc(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicDec(address: Ptr[T], value: T) -> T: ...


@primitive
def atomicCAS(address: Ptr[T], expected: T, value: T) -> T: ...


@primitive
def atomic_load(address: Ptr[T]) -> T: ...


@primitive
def atomic_store(address: Ptr[T], value: T) -> None: ...


# Floats


@primitive
def sqrt(x: T) -> T: ...


@primitive
def floor(x: T) -> T: ...


@primitive
def ceil(x: T) -> T: ...


@primitive
def trunc(x: T) -> T: ...


@primitive
def rint(x: T) -> T: ...


@primitive
def fabs(x: T) -> T: ...


@primitive
def copysign(x: T, y: T) -> T: ...


@primitive
def fmin(x: T, y: T) -> T: ...


@primitive
def fmax(x: T, y: T) -> T: ...


@primitive
def fma(x: T, y: T, z: T) -> T: ...


# Integers


@primitive
def cdiv(x: T, y: T) -> T: ...


@primitive
def cmod(x: T, y: T) -> T: ...


@primitive
def popc(x: T) -> i32: ...


@primitive
def clz(x: T) -> i32: ...


@primitive
def ctz(x: T) -> i32: ...


@primitive
def brev(x: T) -> T: ...


@primitive
def bswap(x: T) -> T: ...


# Memory


@primitive
def memcpy(destination: Ptr[void], source: Ptr[void], count: u64) -> Ptr[void]: ...


@primitive
def memmove(destination: Ptr[void], source: Ptr[void], count: u64) -> Ptr[void]: ...


@primitive
def memset(destination: Ptr[void], byte: i32, count: u64) -> Ptr[void]: ...


@primitive
def malloc(size: u64) -> Ptr[void]: ...


@primitive
def free(pointer: Ptr[void]) -> None: ...


# Output, time and failure


@primitive
def printf(format: Ptr[i8], *values: object) -> i32: ...


@primitive
def clock64() -> i64: ...


@primitive
def trap() -> None: ...


@primitive
def unreachable() -> None: ...


@primitive
def unsupported(reason: Ptr[i8]) -> None: ...


# Forms that take a type or a place, which a signature cannot describe


@primitive
def addr(place: object) -> object: ...


@primitive
def bitcast(target: object, value: object) -> object: ...


@primitive
def local(element: object, *shape: int, align: int | None = None) -> object: ...


@primitive
def uninitialized(target: object) -> object: ...
