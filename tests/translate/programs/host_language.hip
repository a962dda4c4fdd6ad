// The corners of C++ and its library that host code meets. It must print the same on both hosts.
#include <hip/hip_runtime.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cfenv>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <complex>
#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <sstream>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

struct Pair { float a, b; };
struct Mixed { char tag; double value; };
struct Wide { long words[5]; };
struct Three { char a, b, c; };

Pair swapped(Pair p) { return {p.b, p.a}; }
Mixed doubled(Mixed m, Three t) { return {char(m.tag + t.c), m.value * 2}; }
Wide shifted(Wide w, int by) { for (long& word : w.words) word += by; return w; }
Three rotated(Three t) { return {t.b, t.c, t.a}; }
// More integers than there are registers, so the struct goes on the stack.
long crowded(int a, int b, int c, int d, int e, Mixed m, Pair p) { return a + b + c + d + e + m.tag + long(p.b); }

struct Base { int id = 1; virtual ~Base() { puts("~Base"); } virtual Pair split(Mixed m) { return {1, float(m.value)}; } };
struct Left : virtual Base { int left = 2; };
struct Right : virtual Base { int right = 3; Pair split(Mixed m) override { return {float(right), float(m.tag)}; } };
struct Both : Left, Right { std::string name{"a name that is too long to be kept inline"}; ~Both() { puts("~Both"); } };

struct SelfAware {
  SelfAware* self = this;
  SelfAware() {}
  SelfAware(const SelfAware&) {}
  bool is_home() const { return self == this; }
};
SelfAware made(bool first) { SelfAware a, b; if (first) return a; return b; }
struct Cursor { char text[4]; char* at; Cursor() : at(text) {} };

int total(int count, ...) {
  va_list values;
  va_start(values, count);
  double sum = 0;
  while (count--) sum += va_arg(values, int) + va_arg(values, double);
  va_end(values);
  return int(sum);
}

int on_stack(int n) {
  int sum = 0;
  for (int round = 0; round < 3; round++) {
    int squares[n + round];
    for (int i = 0; i < n + round; i++) squares[i] = i * i;
    sum += squares[n + round - 1];
  }
  return sum;
}

thread_local int per_thread = 5;
static jmp_buf landing;
static const char* const WORDS[] = {"zero", "one", "two"};
struct Entry { const char* name; int (*run)(int); int* where; };
int counters[3] = {7, 8, 9};
Entry entries[] = {{"stack", on_stack, &counters[2]}, {nullptr, nullptr, counters}};
__attribute__((constructor)) void first() { puts("before main"); }
__attribute__((destructor)) void last() { puts("after main"); }

void abi() {
  Pair p = swapped({1.5f, -2});
  Mixed m = doubled({'a', 0.25}, rotated({1, 2, 3}));
  Wide (*through)(Wide, int) = shifted;
  Wide w = through({{1, 2, 3, 4, 5}}, 10);
  printf("%g %g %c %g %ld %ld\n", p.a, p.b, m.tag, m.value, w.words[4], crowded(1, 2, 3, 4, 5, m, p));
  div_t small = div(17, 5);
  ldiv_t large = ldiv(-170000000000, 7);
  std::complex<float> z = std::exp(std::complex<float>(0, 1)) * std::complex<float>(2, 3) / std::complex<float>(1, 1);
  printf("%d %d %ld %.5f %.5f\n", small.quot, small.rem, large.rem, z.real(), std::abs(std::complex<double>(3, 4)));
}

void objects() {
  std::unique_ptr<Base> base = std::make_unique<Both>();
  Pair (Base::*method)(Mixed) = &Base::split;
  int Right::*field = &Right::right;
  Right* right = dynamic_cast<Right*>(base.get());
  printf("%g %d %s\n", ((*base).*method)({'x', 2}).b, right->*field, typeid(*right).name());
  Cursor cursor;
  printf("%d %d %d\n", made(true).is_home(), made(false).is_home(), cursor.at == cursor.text);
  auto shared = std::make_shared<std::string>("shared");
  std::weak_ptr<std::string> weak = shared;
  std::string* many = new std::string[3]{"x", "y"};
  std::cout << *weak.lock() << shared.use_count() << many[1] << many[2].empty() << std::endl;
  delete[] many;
}

void numbers(int argc) {
  long double third = 1.0L / 3, sum = 0;
  for (int i = 0; i < 3 * argc; i++) sum += third;
  unsigned __int128 big = (unsigned __int128)0xfedcba9876543210 * 0x123456789 / (argc + 6);
  int product;
  bool overflows = __builtin_mul_overflow(argc + 65535, 65536, &product);
  printf("%.20Lf %.20Lf %llx %d %d\n", third, sum, (unsigned long long)(big >> 40), overflows, product);
  std::mt19937_64 engine(7);
  std::normal_distribution<double> normal(1, 2);
  std::uniform_real_distribution<float> real(-1, 1);
  std::uniform_int_distribution<int> dice(1, 6);
  double a = normal(engine), b = real(engine);
  std::cout << std::setprecision(15) << a << ' ' << b << ' ' << dice(engine) << ' ' << std::bitset<9>(argc * 300) << ' '
            << std::pow(1.5f, argc + 0.5f) << ' ' << std::round(-2.5 * argc) << ' ' << std::isnan(a / 0 * 0) << '\n';
}

void long_doubles(int argc) {
  volatile long double tiny = 1e-310L, odd = 0x1p62L + argc + 0.5L;
  long double whole, part = std::modf(odd, &whole);
  std::complex<long double> root = std::sqrt(std::complex<long double>(-2 * argc, 0)) / std::complex<long double>(0, 1);
  printf("%d %Lg %Lg %.1Lf %.1Lf %.1Lf %Lg\n", std::isnormal(tiny), tiny * 1e-4000L, LDBL_MAX / argc, whole, part, std::round(odd), root.real());
  double integral, fraction = std::modf(argc + 0.25, &integral);
  printf("%g %g\n", integral, fraction);
}

void rounding(int argc) {
  volatile float one = argc / 2, three = 3;
  for (int mode : {FE_UPWARD, FE_DOWNWARD}) {
    fesetround(mode);
    volatile float third = one / three;
    fesetround(FE_TONEAREST);
    printf("%a\n", third);
  }
}

void data() {
  static struct { unsigned long words[3]; const char* name; } tagged = {{1, 0xD1CEFACE00000000, 0x101}, "tagged"};
  const char* zeros = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
  volatile int jumps = 0;
  setjmp(landing);
  if (++jumps < 3) longjmp(landing, 1);
  printf("%lx %s %d %d\n", tagged.words[1], tagged.name, (int)std::count(zeros, zeros + 41, 0), jumps);
}

void containers() {
  std::unordered_map<std::string, std::list<int>> lists;
  std::deque<int> queue{5, 3, 9, 1, 7};
  for (int n : queue) lists[WORDS[n % 3]].push_front(n);
  std::set<std::tuple<int, std::string>> sorted;
  for (const auto& [word, list] : lists) sorted.emplace(std::accumulate(list.begin(), list.end(), 0), word);
  std::stable_sort(queue.begin(), queue.end(), std::greater<>());
  std::ostringstream text;
  for (auto [sum, word] : sorted) {
    if (sum == 5) continue;
    text << word << '=' << sum << ' ';
  }
  std::variant<int, std::string> either = text.str();
  std::optional<std::array<int, 2>> maybe = std::array<int, 2>{queue[0], queue.back()};
  std::visit([](const auto& value) { std::cout << value; }, either);
  std::cout << (*maybe)[0] - maybe->back() << '\n';
}

void threads() {
  std::atomic<int> count{0};
  std::mutex lock;
  std::once_flag once;
  long sum = 0;
  std::vector<std::thread> pool;
  for (int t = 0; t < 3; t++) pool.emplace_back([&, t] {
    per_thread += t;
    std::call_once(once, [&] { count += 100; });
    std::lock_guard<std::mutex> held(lock);
    sum += per_thread, count++;
  });
  for (auto& thread : pool) thread.join();
  auto start = std::chrono::steady_clock::now();
  int later = std::async(std::launch::async, on_stack, 4).get();
  printf("%d %ld %d %d %d\n", count.load(), sum, per_thread, later, std::chrono::steady_clock::now() >= start);
}

int main(int argc, char** argv) {
  abi(), objects(), numbers(argc), long_doubles(argc), rounding(argc), data(), containers(), threads();
  if (int how = setjmp(landing)) printf("landed with %d\n", how); else longjmp(landing, 4);
  printf("%d %s %d %d %s\n", total(2, 1, 2.5, 3, 4.5), entries[0].name, entries[0].run(3), *entries[0].where, argv[argc - 1]);
  return 3;
}
