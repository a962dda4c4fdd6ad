// HIP's main header: the runtime API, kernel launches and the device library.
#pragma once
#pragma GCC system_header

#include <hip2py_prelude.h>

// Programs rely on the standard headers that HIP's own includes.
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if defined(__cplusplus)
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <thread>
#include <tuple>
#include <type_traits>
#endif

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hip/hip_version.h>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name

#if defined(__HIP__)
// A second argument, the blocks wanted on each multiprocessor, only guides a GPU's register allocation.
#define HIP2PY_FIRST(first, ...) first
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, HIP2PY_FIRST(__VA_ARGS__, 0))))

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

// Two steps, so that one macro may supply several of the arguments.
#define hipLaunchKernelGGL(kernel, ...) HIP2PY_LAUNCH((kernel), __VA_ARGS__)
#define HIP2PY_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)      \
  do {                                                                     \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);    \
  } while (0)

#include <hip/detail/atomics.h>
#include <hip/detail/intrinsics.h>
#include <hip/detail/position.h>
#include <hip/detail/rounding.h>
#include <hip/detail/warp.h>
#endif
