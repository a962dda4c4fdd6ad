// Each directed operation gives what the CPU gives in that rounding mode.
#include "checked.h"

#include <cfenv>

struct Inputs {
  float a, b, c;
  double x, y;
  long long n;
};

#define OPERATIONS(F)                                                                                 \
  F(__fadd, (a, b), a + b) F(__fsub, (a, b), a - b) F(__fmul, (a, b), a * b) F(__fdiv, (a, b), a / b) \
  F(__frcp, (a), 1 / a) F(__fsqrt, (fabsf(a)), sqrtf(fabsf(a))) F(__fmaf, (a, b, c), fmaf(a, b, c))   \
  F(__dadd, (x, y), x + y) F(__dmul, (x, y), x * y) F(__ddiv, (x, y), x / y)                          \
  F(__dsqrt, (fabs(x)), sqrt(fabs(x))) F(__double2float, (x), float(x))                               \
  F(__int2float, (int(n)), float(int(n))) F(__ll2float, (n), float(n)) F(__ll2double, (n), double(n)) \
  F(__ull2float, (n), float(uint64_t(n))) F(__double2ll, (y), llrint(y))
#define COUNT(...) +1
const int OPERATION_COUNT = 0 OPERATIONS(COUNT), SAMPLES = 2048;

__global__ void compute(const Inputs* inputs, double* results) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto [a, b, c, x, y, n] = inputs[i];
  double* next = results + 4 * OPERATION_COUNT * i;
#define COMPUTE(name, arguments, reference) \
  *next++ = name##_rn arguments, *next++ = name##_rz arguments, *next++ = name##_ru arguments, *next++ = name##_rd arguments;
  OPERATIONS(COMPUTE)
}

void compare(const char* name, int mode, double result, double wanted) {
  if (memcmp(&result, &wanted, 8) && (result == result || wanted == wanted))
    printf("%s in mode %x is %a, not %a\n", name, mode, result, wanted);
}

__attribute__((optnone, noinline)) void check(Inputs inputs, const double* results) {
  auto [a, b, c, x, y, n] = inputs;
#define CHECK(name, arguments, reference)                                  \
  for (int mode : {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) { \
    fesetround(mode);                                                      \
    double wanted = reference;                                             \
    fesetround(FE_TONEAREST);                                              \
    compare(#name, mode, *results++, wanted);                              \
  }
  OPERATIONS(CHECK)
}

int main() {
  Inputs* inputs = managed<Inputs>(SAMPLES);
  double* results = managed<double>(4 * OPERATION_COUNT * SAMPLES);
  uint64_t seed = 0;
  auto number = [&](int spread) { return ldexp(int64_t(scramble(seed++)), int(scramble(seed++) % (2 * spread)) - spread - 63); };
  for (int i = 0; i < SAMPLES; ++i) {
    int spread = i % 2 ? 4 : 127;
    inputs[i] = {float(number(spread)), float(number(spread)), float(number(spread)), number(spread + 40), number(30),
                 int64_t(scramble(seed++)) >> i % 64};
  }
  inputs[0] = {1, 1, -1, 2, -2, LLONG_MAX};
  inputs[1] = {3e38f, 3e38f, 0, 1e308, 4.5, LLONG_MIN};
  compute<<<SAMPLES / 64, 64>>>(inputs, results);
  finish();
  for (int i = 0; i < SAMPLES; ++i) check(inputs[i], results + 4 * OPERATION_COUNT * i);
  printf("%d operations in 4 modes\n", OPERATION_COUNT);
}
