// A launch that records events just before and after its kernel.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus
namespace hip2py {
template <class T> struct Exactly { using type = T; };
}  // namespace hip2py

template <class... Parameters>
inline void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), dim3 grid, dim3 block, uint32_t sharedBytes,
                                  hipStream_t stream, hipEvent_t start, hipEvent_t stop, uint32_t flags,
                                  typename hip2py::Exactly<Parameters>::type... arguments) {
  void* addresses[] = {(void*)__builtin_addressof(arguments)..., nullptr};
  hipExtLaunchKernel((const void*)kernel, grid, block, addresses, sharedBytes, stream, start, stop, flags);
}
#endif
