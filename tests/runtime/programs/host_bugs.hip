// One bug on the host's side for each argument. A test finds each by the comment on its line.
#include <hip/hip_runtime.h>

#include <string>
#include <vector>

__attribute__((noinline)) int descend(volatile int depth) { return depth < 0 ? 0 : descend(depth + 1) * depth; }  // recursion

int main(int argc, char** argv) {
  const std::string bug = argv[1];
  int *device, *pinned;
  hipMalloc(&device, 16);  // allocation
  hipHostMalloc(&pinned, 64);
  hipMemset(device, 0, 16);
  printf("started\n");
  if (bug == "null") *(volatile int*)argv[argc] = 1;  // null
  if (bug == "library") puts(std::string(argv[0] + (size_t(argc) << 44), 9).c_str());  // library
  if (bug == "recursion") return descend(0);
  if (bug == "division") return argc / (volatile int)(argc - atoi("2") + pinned[0]);  // division
  if (bug == "overrun") {
    static struct { char small[12]; } __attribute__((aligned(4))) packet;
    hipMemcpy(&packet, device, 13, hipMemcpyDeviceToHost);  // overrun
  }
  if (bug == "constant") {
    static const char fixed[8 << 20] = {1};
    hipHostMalloc(&pinned, sizeof fixed);
    hipMemcpy((void*)fixed, pinned, sizeof fixed, hipMemcpyDefault);  // constant
  }
  if (bug == "past") hipMemcpy(pinned, device + 1, 16, hipMemcpyDeviceToHost);  // past
  if (bug == "touch") {
    for (int i = 0; i < 100; i++) hipMemset(device, 1, 16);
    hipDeviceSynchronize();
    printf("%x\n", device[2]);  // touch
  }
  if (bug != "leak") hipFree(device);  // free
  if (bug == "twice") hipFree(device);  // twice
  if (bug == "stale") hipMemcpy(pinned, device, 4, hipMemcpyDeviceToHost);  // stale
  hipHostFree(pinned);
}
