// What hipcc gives every HIP source before its first line: the keywords, and the parts of the C and C++
// libraries that work on the device.
//
// A device function with no body is a primitive: calls to it become calls to the function of hip2py.lang
// that has its name (or its asm label), less any leading underscores.
#pragma once
#pragma GCC system_header

#include <hip/hip_common.h>

#if defined(__HIP__)
// rocPRIM has code that the clang of its own ROCm release accepts, and a newer one calls an error.
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"

#include <stddef.h>

// These come before the standard headers, whose `using` lines then bring them into std.
__device__ int printf(const char* format, ...) __attribute__((format(printf, 1, 2)));
__device__ void* malloc(size_t bytes);
__device__ void free(void* pointer);
__device__ void* memcpy(void* target, const void* source, size_t bytes);
__device__ void* memmove(void* target, const void* source, size_t bytes);
__device__ void* memset(void* target, int byte, size_t bytes);
__attribute__((noreturn)) __device__ void abort() __asm__("trap");
extern "C" __device__ void __assert_fail(const char* text, const char* file, unsigned line, const char* function)
    __attribute__((noreturn));

#include <hip/detail/math.h>
#include <stdint.h>
#include <stdlib.h>

#include <new>

__device__ inline void* operator new(size_t bytes) { return malloc(bytes ? bytes : 1); }
__device__ inline void* operator new[](size_t bytes) { return operator new(bytes); }
__device__ inline void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return operator new(bytes); }
__device__ inline void* operator new[](size_t bytes, const std::nothrow_t&) noexcept { return operator new(bytes); }
__device__ inline void operator delete(void* pointer) noexcept { free(pointer); }
__device__ inline void operator delete[](void* pointer) noexcept { free(pointer); }
__device__ inline void operator delete(void* pointer, size_t) noexcept { free(pointer); }
__device__ inline void operator delete[](void* pointer, size_t) noexcept { free(pointer); }
__device__ inline void* operator new(size_t, void* place) noexcept { return place; }
__device__ inline void* operator new[](size_t, void* place) noexcept { return place; }
__device__ inline void operator delete(void*, void*) noexcept {}
__device__ inline void operator delete[](void*, void*) noexcept {}

#if __cplusplus < 201402L
// From C++14 the standard's own are constexpr, which makes them device functions.
namespace std {
template <class T> __device__ const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> __device__ const T& max(const T& a, const T& b) { return a < b ? b : a; }
}
#endif
#endif
