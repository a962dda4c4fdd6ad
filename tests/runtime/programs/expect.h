// A failed expectation prints its line and makes the program's status non-zero.
#pragma once
#include <hip/hip_runtime.h>

inline int failures = 0;

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : (void)(failures++, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))
#define FAILS(code, ...)                                                                      \
  do {                                                                                        \
    hipError_t got = (__VA_ARGS__);                                                           \
    if (got != (code)) failures++, printf("line %d: got %s\n", __LINE__, hipGetErrorName(got)); \
  } while (0)
#define OK(...) FAILS(hipSuccess, __VA_ARGS__)

template <class T> T fetch(const T* device) {
  T value{};
  OK(hipMemcpy(&value, device, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

inline int finish() {
  puts(failures ? "failed" : "passed");
  return failures != 0;
}
