// Atomics, for exactly HIP's types, since programs define their own for the rest.
// Every scope is the whole machine, so the _system and the safe or unsafe forms are the plain ones.
#pragma once

#define HIP2PY_ATOMIC(name, T, code, alias) \
  __device__ T name(T* address, T value);   \
  __device__ T name##_system(T* address, T value) __asm__("_Z" alias "P" code code);
#define HIP2PY_ATOMIC_CAS(name, T, code, alias)         \
  __device__ T name(T* address, T expected, T value);   \
  __device__ T name##_system(T* address, T expected, T value) __asm__("_Z" alias "P" code code code);

// `code` and `alias` spell the plain form's mangled name, from which a translation takes the types.
#define HIP2PY_FOR_INTEGERS(declare, name, alias) \
  declare(name, int, "i", alias)                  \
  declare(name, unsigned, "j", alias)             \
  declare(name, unsigned long, "m", alias)        \
  declare(name, unsigned long long, "y", alias)
#define HIP2PY_FOR_NUMBERS(declare, name, alias) \
  HIP2PY_FOR_INTEGERS(declare, name, alias)      \
  declare(name, float, "f", alias)               \
  declare(name, double, "d", alias)

HIP2PY_FOR_NUMBERS(HIP2PY_ATOMIC, atomicAdd, "9atomicAdd")
HIP2PY_FOR_NUMBERS(HIP2PY_ATOMIC, atomicSub, "9atomicSub")
HIP2PY_FOR_NUMBERS(HIP2PY_ATOMIC, atomicMin, "9atomicMin")
HIP2PY_FOR_NUMBERS(HIP2PY_ATOMIC, atomicMax, "9atomicMax")
HIP2PY_FOR_NUMBERS(HIP2PY_ATOMIC, atomicExch, "10atomicExch")
HIP2PY_FOR_NUMBERS(HIP2PY_ATOMIC_CAS, atomicCAS, "9atomicCAS")
HIP2PY_FOR_INTEGERS(HIP2PY_ATOMIC, atomicAnd, "9atomicAnd")
HIP2PY_FOR_INTEGERS(HIP2PY_ATOMIC, atomicOr, "8atomicOr")
HIP2PY_FOR_INTEGERS(HIP2PY_ATOMIC, atomicXor, "9atomicXor")
HIP2PY_ATOMIC(atomicMin, long long, "x", "9atomicMin")
HIP2PY_ATOMIC(atomicMax, long long, "x", "9atomicMax")
HIP2PY_ATOMIC(atomicInc, unsigned, "j", "9atomicInc")
HIP2PY_ATOMIC(atomicDec, unsigned, "j", "9atomicDec")
HIP2PY_ATOMIC_CAS(atomicCAS, unsigned short, "t", "9atomicCAS")

#define HIP2PY_FLOAT_ATOMIC(name, operation)                                               \
  __device__ float name(float* address, float value) __asm__("_Z9atomic" #operation "Pff"); \
  __device__ double name(double* address, double value) __asm__("_Z9atomic" #operation "Pdd");
HIP2PY_FLOAT_ATOMIC(unsafeAtomicAdd, Add)
HIP2PY_FLOAT_ATOMIC(unsafeAtomicMin, Min)
HIP2PY_FLOAT_ATOMIC(unsafeAtomicMax, Max)
HIP2PY_FLOAT_ATOMIC(safeAtomicAdd, Add)
HIP2PY_FLOAT_ATOMIC(safeAtomicMin, Min)
HIP2PY_FLOAT_ATOMIC(safeAtomicMax, Max)
__device__ inline void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }
