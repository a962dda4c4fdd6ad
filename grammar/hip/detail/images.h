// Reading textures, and reading and writing surfaces, in kernels. An object points to a hip2pyImage.
#pragma once

#include <hip/texture_types.h>

namespace hip2py {

template <class T> __device__ typename Texel<T>::Channel& channel_of(T& texel, int index) {
  return reinterpret_cast<typename Texel<T>::Channel*>(&texel)[index];
}

__device__ inline int clamped(int index, int size) { return index < 0 ? 0 : index < size ? index : size - 1; }

// Where an index along one axis leads, or -1 for the border.
__device__ inline int addressed(const hip2pyImage* image, int axis, int index) {
  const int size = image->size[axis];
  const hipTextureAddressMode mode = image->sampler.addressMode[axis];
  if (mode == hipAddressModeBorder) return (unsigned)index < (unsigned)size ? index : -1;
  if (mode == hipAddressModeClamp || !image->sampler.normalizedCoords) return clamped(index, size);
  const int period = mode == hipAddressModeWrap ? size : 2 * size;
  const int phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

__device__ inline char* row_of(const hip2pyImage* image, int y, int z) {
  return static_cast<char*>(image->data) + y * image->rowBytes + z * image->sliceBytes;
}

__device__ inline int read_channel(const hip2pyImage* image, const char* place, int) {
  const bool is_signed = image->kind == hipChannelFormatKindSigned;
  if (image->channelBytes == 4) return *reinterpret_cast<const int*>(place);
  if (image->channelBytes == 1) return is_signed ? (signed char)*place : (unsigned char)*place;
  const short bits = *reinterpret_cast<const short*>(place);
  return is_signed ? bits : (unsigned short)bits;
}

__device__ inline float read_channel(const hip2pyImage* image, const char* place, float) {
  const int bits = read_channel(image, place, 0);
  if (image->channelBytes == 4) return __builtin_bit_cast(float, bits);
  if (image->kind == hipChannelFormatKindFloat) return __builtin_bit_cast(_Float16, (short)bits);
  const int largest = (1 << (8 * image->channelBytes - (image->kind == hipChannelFormatKindSigned))) - 1;
  return bits < -largest ? -1.0f : float(bits) / largest;
}

template <class T> __device__ T texel_at(const hip2pyImage* image, int x, int y, int z) {
  using Channel = typename Texel<T>::Channel;
  using Wide = typename std::conditional<std::is_integral<Channel>::value, int, float>::type;
  const char* place = row_of(image, y, z) + size_t(x) * image->channels * image->channelBytes;
  T texel;
  for (int c = 0; c < Texel<T>::channels; c++) {
    if ((x | y | z) < 0) channel_of(texel, c) = Channel(image->sampler.borderColor[c]);
    else if (c >= image->channels) channel_of(texel, c) = Channel(c == 3);
    else channel_of(texel, c) = Channel(read_channel(image, place + c * image->channelBytes, Wide()));
  }
  return texel;
}

template <class T> __device__ T fetch(hipTextureObject_t object, int x) {
  const auto* image = reinterpret_cast<const hip2pyImage*>(object);
  return (unsigned)x < (unsigned)image->size[0] ? texel_at<T>(image, x, 0, 0) : T();
}

// The texels around a point: `first` along each axis, and how much the next one counts.
struct Footprint {
  int first[3];
  float weight[3];
};

template <int Axes>
__device__ Footprint footprint(const hip2pyImage* image, const float (&point)[Axes], bool linear) {
  Footprint found = {};
  for (int axis = 0; axis < Axes; axis++) {
    const float scale = image->sampler.normalizedCoords ? image->size[axis] : 1;
    const float position = point[axis] * scale - (linear ? 0.5f : 0.0f);
    const float whole = __builtin_floorf(position);
    found.first[axis] = int(whole);
    found.weight[axis] = __builtin_rintf((position - whole) * 256) / 256;  // The hardware keeps eight bits.
  }
  return found;
}

// Bit n of `corner` steps along axis n.
template <class T, int Axes>
__device__ T corner_of(const hip2pyImage* image, const Footprint& around, int corner, int layer) {
  int index[3] = {0, 0, clamped(layer, image->size[2])};
  for (int axis = 0; axis < Axes; axis++)
    index[axis] = addressed(image, axis, around.first[axis] + (corner >> axis & 1));
  return texel_at<T>(image, index[0], index[1], index[2]);
}

template <class T, int Axes>
__device__ T sample(hipTextureObject_t object, const float (&point)[Axes], int layer = 0) {
  const auto* image = reinterpret_cast<const hip2pyImage*>(object);
  const bool linear =
      !std::is_integral<typename Texel<T>::Channel>::value && image->sampler.filterMode == hipFilterModeLinear;
  const Footprint around = footprint(image, point, linear);
  T sum = T();
  for (int corner = 0; corner < (linear ? 1 << Axes : 1); corner++) {
    T texel = corner_of<T, Axes>(image, around, corner, layer);
    if (!linear) return texel;
    float weight = 1;
    for (int axis = 0; axis < Axes; axis++)
      weight *= corner >> axis & 1 ? around.weight[axis] : 1 - around.weight[axis];
    for (int c = 0; c < Texel<T>::channels; c++) channel_of(sum, c) += weight * channel_of(texel, c);
  }
  return sum;
}

template <class T> __device__ T gather(hipTextureObject_t object, float x, float y, int channel) {
  const auto* image = reinterpret_cast<const hip2pyImage*>(object);
  const Footprint around = footprint(image, {x, y}, true);
  T result;
  for (int c = 0; c < 4; c++) {
    T texel = corner_of<T, 2>(image, around, 0x0132 >> 4 * c & 3, 0);  // anticlockwise from (0, 1)
    channel_of(result, c) = channel_of(texel, channel);
  }
  return result;
}

// Null if the place is outside the surface and the mode says to ignore it. `x` counts bytes.
template <class T> __device__ T* surface_element(hipSurfaceObject_t object, int x, int y, int z, int mode) {
  const auto* image = reinterpret_cast<const hip2pyImage*>(object);
  const int bytes = image->channels * image->channelBytes;
  const int column = clamped(x / bytes, image->size[0]);
  const int row = clamped(y, image->size[1]), slice = clamped(z, image->size[2]);
  if (mode != hipBoundaryModeClamp && (x < 0 || column != x / bytes || row != y || slice != z)) {
    if (mode == hipBoundaryModeTrap) __builtin_trap();
    return nullptr;
  }
  return reinterpret_cast<T*>(row_of(image, row, slice) + column * bytes);
}

template <class T> __device__ void surface_read(T* value, hipSurfaceObject_t object, int x, int y, int z, int mode) {
  const T* element = surface_element<T>(object, x, y, z, mode);
  *value = element ? *element : T();
}

template <class T> __device__ void surface_write(T value, hipSurfaceObject_t object, int x, int y, int z, int mode) {
  if (T* element = surface_element<T>(object, x, y, z, mode)) *element = value;
}

// What a texture reference gives: its own type, or that many floats.
template <class T, hipTextureReadMode Mode> struct Sampled { using type = T; };
template <class T> struct Sampled<T, hipReadModeNormalizedFloat> { using type = float; };
template <class T, unsigned Rank> struct Sampled<HIP_vector_type<T, Rank>, hipReadModeNormalizedFloat> {
  using type = HIP_vector_type<float, Rank>;
};

}  // namespace hip2py

// Each function takes an object and returns the texel, takes an object and a pointer, or takes a reference.
#define HIP2PY_ARGUMENTS(...) __VA_ARGS__
#define HIP2PY_TEXTURE_READ(name, parameters, arguments, body)                                            \
  template <class T> __device__ T name(hipTextureObject_t tex, HIP2PY_ARGUMENTS parameters) {             \
    return HIP2PY_ARGUMENTS body;                                                                         \
  }                                                                                                       \
  template <class T> __device__ void name(T* result, hipTextureObject_t tex, HIP2PY_ARGUMENTS parameters) { \
    *result = name<T>(tex, HIP2PY_ARGUMENTS arguments);                                                   \
  }                                                                                                       \
  template <class T, int Shape, hipTextureReadMode Mode>                                                  \
  __device__ typename hip2py::Sampled<T, Mode>::type name(const texture<T, Shape, Mode>& tex,             \
                                                          HIP2PY_ARGUMENTS parameters) {                  \
    return name<typename hip2py::Sampled<T, Mode>::type>(tex.textureObject, HIP2PY_ARGUMENTS arguments);  \
  }

HIP2PY_TEXTURE_READ(tex1Dfetch, (int x), (x), (hip2py::fetch<T>(tex, x)))
HIP2PY_TEXTURE_READ(tex1D, (float x), (x), (hip2py::sample<T>(tex, {x})))
HIP2PY_TEXTURE_READ(tex2D, (float x, float y), (x, y), (hip2py::sample<T>(tex, {x, y})))
HIP2PY_TEXTURE_READ(tex3D, (float x, float y, float z), (x, y, z), (hip2py::sample<T>(tex, {x, y, z})))
HIP2PY_TEXTURE_READ(tex1DLayered, (float x, int layer), (x, layer), (hip2py::sample<T>(tex, {x}, layer)))
HIP2PY_TEXTURE_READ(tex2DLayered, (float x, float y, int layer), (x, y, layer),
                    (hip2py::sample<T>(tex, {x, y}, layer)))

template <class T> __device__ T tex2Dgather(hipTextureObject_t tex, float x, float y, int channel = 0) {
  return hip2py::gather<T>(tex, x, y, channel);
}

#define HIP2PY_SURFACE_ACCESS(name, parameters, place)                                                    \
  template <class T>                                                                                      \
  __device__ void name##read(T* value, hipSurfaceObject_t surf, HIP2PY_ARGUMENTS parameters,              \
                             int mode = hipBoundaryModeZero) {                                            \
    hip2py::surface_read(value, surf, HIP2PY_ARGUMENTS place, mode);                                      \
  }                                                                                                       \
  template <class T>                                                                                      \
  __device__ void name##write(T value, hipSurfaceObject_t surf, HIP2PY_ARGUMENTS parameters,              \
                              int mode = hipBoundaryModeZero) {                                           \
    hip2py::surface_write(value, surf, HIP2PY_ARGUMENTS place, mode);                                     \
  }                                                                                                       \
  template <class T, class Element, int Shape, class... Rest>                                             \
  __device__ void name##read(T* value, const surface<Element, Shape>& surf, Rest... rest) {               \
    name##read(value, surf.surfaceObject, rest...);                                                       \
  }                                                                                                       \
  template <class T, class Element, int Shape, class... Rest>                                             \
  __device__ void name##write(T value, const surface<Element, Shape>& surf, Rest... rest) {               \
    name##write(value, surf.surfaceObject, rest...);                                                      \
  }

HIP2PY_SURFACE_ACCESS(surf1D, (int x), (x, 0, 0))
HIP2PY_SURFACE_ACCESS(surf2D, (int x, int y), (x, y, 0))
HIP2PY_SURFACE_ACCESS(surf3D, (int x, int y, int z), (x, y, z))
HIP2PY_SURFACE_ACCESS(surf1DLayered, (int x, int layer), (x, 0, layer))
HIP2PY_SURFACE_ACCESS(surf2DLayered, (int x, int y, int layer), (x, y, layer))

#undef HIP2PY_SURFACE_ACCESS
#undef HIP2PY_TEXTURE_READ
#undef HIP2PY_ARGUMENTS
