// Texture and surface references: global variables that the host binds to memory.
#pragma once

#include <hip/channel_descriptor.h>

#ifdef __cplusplus
extern "C++" {

#if defined(__HIP__)
#define HIP2PY_BUILTIN(kind) __attribute__((device_builtin_##kind##_type))
#else
#define HIP2PY_BUILTIN(kind)
#endif

template <class T, int Shape = hipTextureType1D, hipTextureReadMode Mode = hipReadModeElementType>
struct HIP2PY_BUILTIN(texture) texture : textureReference {
  texture(int normalizedCoordinates = 0, hipTextureFilterMode filter = hipFilterModePoint,
          hipTextureAddressMode address = hipAddressModeClamp,
          hipChannelFormatDesc format = hipCreateChannelDesc<T>())
      : textureReference{normalizedCoordinates, Mode, filter, {address, address, address}, format} {}
};

template <class T, int Shape = 1> struct HIP2PY_BUILTIN(surface) surface : surfaceReference {};

#define HIP2PY_TEXTURE template <class T, int Shape, hipTextureReadMode Mode> inline hipError_t

HIP2PY_TEXTURE hipBindTexture(size_t* offset, const texture<T, Shape, Mode>& tex, const void* data,
                              const hipChannelFormatDesc& format, size_t size = UINT32_MAX) {
  return hipBindTexture(offset, &tex, data, &format, size);
}
HIP2PY_TEXTURE hipBindTexture(size_t* offset, const texture<T, Shape, Mode>& tex, const void* data,
                              size_t size = UINT32_MAX) {
  return hipBindTexture(offset, &tex, data, &tex.channelDesc, size);
}
HIP2PY_TEXTURE hipBindTexture2D(size_t* offset, const texture<T, Shape, Mode>& tex, const void* data,
                                const hipChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  return hipBindTexture2D(offset, &tex, data, &format, width, height, pitch);
}
HIP2PY_TEXTURE hipBindTexture2D(size_t* offset, const texture<T, Shape, Mode>& tex, const void* data,
                                size_t width, size_t height, size_t pitch) {
  return hipBindTexture2D(offset, &tex, data, &tex.channelDesc, width, height, pitch);
}
HIP2PY_TEXTURE hipBindTextureToArray(const texture<T, Shape, Mode>& tex, hipArray_const_t array,
                                     const hipChannelFormatDesc& format = hipCreateChannelDesc<T>()) {
  return hipBindTextureToArray(&tex, array, &format);
}
HIP2PY_TEXTURE hipUnbindTexture(const texture<T, Shape, Mode>& tex) { return hipUnbindTexture(&tex); }

template <class T, int Shape>
inline hipError_t hipBindSurfaceToArray(const surface<T, Shape>& surf, hipArray_const_t array) {
  return hipBindSurfaceToArray(&surf, array);
}

#undef HIP2PY_TEXTURE
#undef HIP2PY_BUILTIN

}  // extern "C++"
#endif
