// In compiled host code, a copy that is larger than a host array of known size is reported. It still
// copies every byte, as HIP does.
//
// Clang prefers an overload that asks for its arguments' sizes, and ignores it where a program takes
// the function's address.
#pragma once

#define HIP2PY_SIZED const __attribute__((pass_dynamic_object_size(0)))

namespace hip2py {
HIP2PY_WRAPPER void check_room(int argument, size_t room, size_t size, bool written) {
  if (size > room) __hip2pyHostOverrun(argument, room, size, written);
}
}  // namespace hip2py

#define HIP2PY_READS(argument, pointer) \
  hip2py::check_room(argument, __builtin_dynamic_object_size(pointer, 0), size, false)
#define HIP2PY_WRITES(pointer) hip2py::check_room(0, __builtin_dynamic_object_size(pointer, 0), size, true)

#define HIP2PY_UNPACK(...) __VA_ARGS__
#define HIP2PY_CHECKED_COPY(call, Source, parameters, arguments)                                     \
  HIP2PY_WRAPPER hipError_t call(void* HIP2PY_SIZED target, Source HIP2PY_SIZED source,              \
                                 size_t size HIP2PY_UNPACK parameters) {                             \
    HIP2PY_WRITES(target);                                                                           \
    HIP2PY_READS(1, source);                                                                         \
    return (*&call)(target, source, size HIP2PY_UNPACK arguments);                                   \
  }

HIP2PY_CHECKED_COPY(hipMemcpy, const void*, (, hipMemcpyKind kind), (, kind))
HIP2PY_CHECKED_COPY(hipMemcpyAsync, const void*, (, hipMemcpyKind kind, hipStream_t stream = 0), (, kind, stream))
HIP2PY_CHECKED_COPY(hipMemcpyWithStream, const void*, (, hipMemcpyKind kind, hipStream_t stream), (, kind, stream))
HIP2PY_CHECKED_COPY(hipMemcpyHtoD, const void*, (), ())
HIP2PY_CHECKED_COPY(hipMemcpyDtoH, void*, (), ())
HIP2PY_CHECKED_COPY(hipMemcpyHtoDAsync, const void*, (, hipStream_t stream), (, stream))
HIP2PY_CHECKED_COPY(hipMemcpyDtoHAsync, void*, (, hipStream_t stream), (, stream))
