// Constructs that are rare in kernels. Each function must give on the device what it gives on the host.
#include <hip/hip_runtime.h>
#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <tuple>
#include <utility>

#define BOTH __host__ __device__
typedef int Ints __attribute__((ext_vector_type(4)));
typedef float Floats __attribute__((vector_size(8)));
struct Three { char a, b, c; };
struct __attribute__((packed)) Tight { char tag; long value; unsigned low : 3, wide : 21; };
struct Empty {};
struct Named { int from, lambda, __hidden, None, self; BOTH int at(int bits) const { return from + bits; } };
union Pun { bool flag; unsigned char byte; float real; unsigned word; };

BOTH long vectors(int i) {
  Ints v = {i, 2, 3, -i}, w = v.wzyx * 2 + (v > 2);
  w.xy = v.zz, w[i & 3] += 100;
  Floats f = {1.5f, float(i)};
  f += __builtin_convertvector(w.lo, Floats);
  ulong4 masks = make_ulong4(i, 6, 7, 8) & make_ulong4(5, 3, 3, 3);
  masks |= masks & 1ul;
  if (masks.x != (i & 5)) return -1;
  return w.x + w.y * 3 + w.z * 5 + w.w * 7 + __builtin_bit_cast(long, f) % 1000;
}

BOTH Three turn(Three t, Empty, Tight k) { return {t.b, char(t.c + k.low), char(t.a + k.wide + k.value)}; }
BOTH long structs(int i) {
  Tight k{1, i * 3L, unsigned(i), unsigned(-i)};
  Three (*through)(Three, Empty, Tight) = i & 1 ? turn : [](Three t, Empty, Tight) { return t; };
  Three t = through(turn({char(i), 2, 3}, {}, k), {}, k);
  Pun pun;
  pun.word = 0x3f800000 + i;
  return t.a + t.b * 7 + t.c * 49 + pun.byte + Named{i, 1, 2, 3, 4}.at(2);
}

BOTH long odd_widths(int i) {
  _BitInt(37) a = _BitInt(37)(i - 20) * 3000000019;
  unsigned _BitInt(11) b = i * 97;
  __int128 big = (__int128)a * a * -12345678901;
  return long(a >> 3) + long(a / 7) + int(b >> 1) + (a < 0) + long(big >> 70);
}

BOTH int bump(int& x) { return x += 10; }
BOTH long order(int i) {
  int a[4] = {1, 2, 3, 4}, j = i & 1, x = i;
  a[j++] += bump(a[0]);
  int old = x++;
  x = (x > 5 && bump(x) > 20) || a[--j]-- > 11 ? x : -x;
  (i & 2 ? a[2] : a[3]) = old + ({ int t = x; t; }) + ({ int t = j; t; });
  int *first = nullptr, *second = nullptr;
  second = a, first = a + 1;
  if (second != a || first != a + 1) return -1;
  while (j++ < 3) a[j] += a[j - 1];
  return a[0] + a[1] * 3 + a[2] * 5 + a[3] * 7 + x;
}

BOTH long duffs_device(int i) {
  long sum = 0;
  int count = i + 1, trips = (count + 3) / 4;
  switch (count % 4) {
    case 0: do { sum += 1;
    case 3: sum *= 2;
    case 2: sum += trips;
    case 1: sum ^= 5;
    } while (--trips > 0);
  }
  return sum;
}

struct Counted {
  int& count;
  BOTH ~Counted() { count = count * 3 + 1; }
};
BOTH long scopes(int i) {
  int count = 0;
  for (int k = 0; k < 4; k++) {
    Counted guard{count};
    if (k == i % 5) continue;
    if (k + i > 20) break;
    if (k * i == 6) return count;
    count += k;
  }
  return count;
}

BOTH long builtins(int i) {
  unsigned u = i * 0x9e3779b9u;
  int sum;
  bool over = __builtin_add_overflow(int(u), 0x70000000, &sum);
  float f = i % 3 ? i * 1e-40f : 1.0f / (i % 2);
  return __builtin_rotateleft32(u, i) % 1000 + __builtin_bswap16(u) + __builtin_popcount(u) + __builtin_clz(u | 1) + over +
         __builtin_isnormal(f) * 2 + __builtin_isinf(f) * 4 + __builtin_elementwise_add_sat(short(u), short(30000));
}

BOTH long library(int i) {
  std::array<int, 3> a{i, 5, -i};
  auto [low, high] = std::minmax(a[0], a[1]);
  std::tuple<int, float> t{low, 2.5f};
  long sum = std::get<0>(t) + high * 3 + std::clamp(i, 3, 9);
  for (int& x : a) sum = sum * 2 + x;
  return sum;
}

// Each loop's last number is that of its type, so one further wraps around.
BOTH long inclusive_bounds(int i) {
  int most = INT_MAX - i % 2;
  unsigned none = i % 3;
  long least = LONG_MIN + i % 2, trips = 0;
  for (int n = 0; n <= most; n++) if (++trips > i) break;
  for (unsigned n = 0; n <= none - 1; n++) if (++trips % 7 == 0) break;
  for (unsigned n = 0; n <= UINT_MAX; n++) if (++trips % 5 == 0) break;
  for (size_t row = 0; row < none; row++) for (size_t n = 0; n <= row; n++) trips += n + 1;
  for (long n = 3; n >= least; n--) if (n == -i) return trips - n;
  return -1;
}

BOTH long chains(int i) {
  int a[4] = {1, 2, 3, 0}, *p[2];
  a[a[0] & 3] = a[0] = a[i % 4];
  p[0] = p[1] = a;
  *p[0] += 5;
  float x = i % 5 ? i : __builtin_nanf("");
  return a[0] * 1000 + a[1] * 100 + a[2] * 10 + *p[1] + !(x > 3 && x < 20) * 7 + !(i > 3 && (x < 9 || i == 30));
}

template <long (*Function)(int)> __global__ void apply(long* results) { results[threadIdx.x] = Function(threadIdx.x); }

template <long (*Function)(int)> void compare(const char* name) {
  long *results, sum = 0;
  hipMallocManaged(&results, 40 * sizeof(long));
  apply<Function><<<1, 40>>>(results);
  hipDeviceSynchronize();
  for (int i = 0; i < 40; i++) {
    if (results[i] != Function(i)) printf("%s differs at %d\n", name, i);
    sum = sum * 3 % 1000003 + results[i];
  }
  printf("%s %ld\n", name, sum);
}

#define COMPARE(name) compare<name>(#name)
int main() {
  COMPARE(vectors), COMPARE(structs), COMPARE(odd_widths), COMPARE(order);
  COMPARE(duffs_device), COMPARE(scopes), COMPARE(builtins), COMPARE(library);
  COMPARE(inclusive_bounds), COMPARE(chains);
}
