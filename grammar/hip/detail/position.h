// Where a thread stands in its grid.
#pragma once

#define HIP2PY_POSITION(name)                                                     \
  struct __hip_builtin_##name##_t {                                               \
    __device__ static unsigned get_x() __asm__(#name ".x");                       \
    __device__ static unsigned get_y() __asm__(#name ".y");                       \
    __device__ static unsigned get_z() __asm__(#name ".z");                       \
    __declspec(property(get = get_x)) unsigned x;                                 \
    __declspec(property(get = get_y)) unsigned y;                                 \
    __declspec(property(get = get_z)) unsigned z;                                 \
    __device__ operator dim3() const { return dim3(get_x(), get_y(), get_z()); }  \
    __device__ operator uint3() const { return uint3(get_x(), get_y(), get_z()); } \
  };                                                                              \
  static constexpr __hip_builtin_##name##_t name{};
HIP2PY_POSITION(threadIdx)
HIP2PY_POSITION(blockIdx)
HIP2PY_POSITION(blockDim)
HIP2PY_POSITION(gridDim)

// A constant, as before HIP 7: libraries size their arrays with it.
static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
