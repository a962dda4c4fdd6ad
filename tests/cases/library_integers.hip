// The integer intrinsics agree with their definitions, written out with wider integers and loops.
#include "checked.h"

__device__ void intrinsics() {
  unsigned t = threadIdx.x, shift = t % 40;
  uint64_t wide = scramble(t), other = scramble(t + 1000);
  unsigned low = wide, high = wide >> 32;
  int a = low, b = high;
  assert(__hadd(a, b) == (int64_t(a) + b) >> 1 && __rhadd(a, b) == (int64_t(a) + b + 1) >> 1);
  assert(__uhadd(low, high) == (uint64_t(low) + high) >> 1 && __urhadd(low, high) == (uint64_t(low) + high + 1) >> 1);
  assert(__umul64hi(wide, other) == uint64_t(__uint128_t(wide) * other >> 64));
  assert(__mul64hi(wide, other) == int64_t(__int128_t(int64_t(wide)) * int64_t(other) >> 64));
  assert(__sad(a, b, 7) == unsigned(llabs(int64_t(a) - b) + 7) && __mul24(a >> 8, -3) == (a >> 8) * -3);
  assert(__funnelshift_l(low, high, shift) == wide << shift % 32 >> 32);
  assert(__funnelshift_lc(low, high, shift) == wide << min(shift, 32u) >> 32);
  assert(__funnelshift_r(low, high, shift) == unsigned(wide >> shift % 32));
  assert(__funnelshift_rc(low, high, shift) == unsigned(wide >> min(shift, 32u)));
  assert(__byte_perm(low, high, 0x0123) == __builtin_bswap32(low) && __byte_perm(low, high, 0x5432) == unsigned(wide >> 16));
  assert(__bitextract_u32(low, 4, t % 28) == (low >> 4) % (1u << t % 28));
  assert(__bitextract_u64(wide, 60, 8) == wide << 60 >> 56 && __builtin_amdgcn_ubfe(low, 28, 8) == low >> 28);
  assert(__bitinsert_u64(~0ull, 0, t % 60, 4) == ~(15ull << t % 60));

  int wanted = t % 9 + 1, up = -1, down = -1;
  for (int bit = t % 32, seen = 0; bit < 32; ++bit) up = low >> bit & 1 && ++seen == wanted ? bit : up;
  for (int bit = t % 32, seen = 0; bit >= 0; --bit) down = low >> bit & 1 && ++seen == wanted ? bit : down;
  assert(int(__fns(low, t % 32, wanted)) == up && int(__fns(low, t % 32, -wanted)) == down);

  int signed_dot = 5, unsigned_dot = 5;
  for (int k = 0; k < 32; k += 8) signed_dot += int8_t(a >> k) * int8_t(b >> k), unsigned_dot += uint8_t(a >> k) * uint8_t(b >> k);
  assert(__builtin_amdgcn_sdot4(a, b, 5, false) == signed_dot && __builtin_amdgcn_udot4(a, b, 5, false) == unsigned_dot);
  assert(__builtin_amdgcn_udot4(a | 1, b | 1, UINT_MAX, true) == UINT_MAX);
  assert(amd_mixed_dot(__builtin_bit_cast(char4, a), __builtin_bit_cast(char4, b), 5, false) == signed_dot);
  assert(__builtin_amdgcn_perm(high, low, 0x0d0c0700) == (0xff000000 | high >> 24 << 8 | (low & 0xff)));
}

__device__ void clocks() {
  long long before = clock64();
  assert(before > 0 && clock() >= before && wall_clock64() >= before);
}

int main() {
  RUN(intrinsics, 256);
  RUN(clocks, 1);
}
