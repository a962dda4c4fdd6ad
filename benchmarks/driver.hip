// Times the kernel KERNEL of the file KERNEL_FILE. run.py describes the arguments and the output.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include KERNEL_FILE

struct Argument {
  char value[8];  // a scalar, or the address of a buffer
  size_t bytes;
  void* buffer;
};

static void check(bool succeeded, const char* what) {
  if (succeeded) return;
  fprintf(stderr, "%s failed\n", what);
  exit(1);
}

static Argument load(const char* path) {
  FILE* file = fopen(path, "rb");
  check(file, path);
  fseek(file, 0, SEEK_END);
  Argument argument{{}, size_t(ftell(file)), nullptr};
  rewind(file);
  void* data = malloc(argument.bytes);
  check(fread(data, 1, argument.bytes, file) == argument.bytes, path);
  fclose(file);
  if (strstr(path, ".scalar")) {
    memcpy(argument.value, data, argument.bytes);
  } else {
    check(hipMalloc(&argument.buffer, argument.bytes) == hipSuccess, "hipMalloc");
    check(hipMemcpy(argument.buffer, data, argument.bytes, hipMemcpyHostToDevice) == hipSuccess, "hipMemcpy");
    memcpy(argument.value, &argument.buffer, sizeof argument.buffer);
  }
  free(data);
  return argument;
}

template <class T> static T value_of(const Argument& argument) {
  T value;
  memcpy(&value, argument.value, sizeof value);
  return value;
}

static void save(const Argument& argument, const char* path) {
  void* data = malloc(argument.bytes);
  check(hipMemcpy(data, argument.buffer, argument.bytes, hipMemcpyDeviceToHost) == hipSuccess, "hipMemcpy");
  FILE* file = fopen(path, "wb");
  check(file && fwrite(data, 1, argument.bytes, file) == argument.bytes, path);
  fclose(file);
  free(data);
}

template <class... Types, size_t... Index>
static double timed_launch(void (*)(Types...), dim3 grid, dim3 block, Argument* arguments, std::index_sequence<Index...>) {
  auto start = std::chrono::steady_clock::now();
  hipLaunchKernelGGL(KERNEL, grid, block, 0, 0, value_of<Types>(arguments[Index])...);
  hipError_t status = hipDeviceSynchronize();
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  check(status == hipSuccess && hipGetLastError() == hipSuccess, "the launch");
  return elapsed.count();
}

template <class... Types> static void measure(void (*kernel)(Types...), char** argv) {
  dim3 grid(atoi(argv[1]), atoi(argv[2])), block(atoi(argv[3]), atoi(argv[4]));
  Argument arguments[sizeof...(Types)];
  for (size_t i = 0; i < sizeof...(Types); ++i) arguments[i] = load(argv[7 + i]);
  auto launch = [&] { return timed_launch(kernel, grid, block, arguments, std::index_sequence_for<Types...>()); };

  double first = launch(), best = 1e9, spent = 0;
  save(arguments[sizeof...(Types) - 1], argv[6]);
  for (int runs = 0; runs < 3 || spent < atof(argv[5]); ++runs) {
    double seconds = launch();
    best = std::min(best, seconds);
    spent += seconds;
  }
  printf("%.9f %.9f\n", first, best);
  for (Argument& argument : arguments) check(hipFree(argument.buffer) == hipSuccess, "hipFree");
}

int main(int, char** argv) { measure(KERNEL, argv); }
