"""What is kept to save time, between runs and between allocations, changes no result."""

import uuid

from commands import call, output_of, write

PROGRAM = """
#include <hip/hip_runtime.h>
#include <filesystem>
__global__ void count(int* total) { atomicAdd(total, 1); }
int main(int argc, char** argv) {
  auto threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  int *total, seen = 0;
  hipMalloc(&total, sizeof(int));
  if (argc > 2) hipFree(total);
  count<<<3, atoi(argv[1])>>>(total);
  hipMemcpy(&seen, total, sizeof seen, hipMemcpyDeviceToHost);
  printf("%ld threads, %d, %s", threads, seen, hipGetErrorName(hipDeviceSynchronize()));
}
"""


def test_a_second_run_is_ready_before_main_and_freed_memory_stays_an_error(tmp_path, monkeypatch):
    # A first run loads NumPy, whose threads would be counted.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    write(tmp_path, {"a.hip": PROGRAM + f'extern const char new_to_the_cache[] = "{uuid.uuid4()}";'})
    command = "hip2py", "run", "--workers", "3", tmp_path / "a.hip", "--"
    assert output_of(*command, 2) == "1 threads, 6, hipSuccess"
    assert output_of(*command, 2) == "3 threads, 6, hipSuccess"
    assert output_of(*command, 5) == "3 threads, 15, hipSuccess"
    freed = call(*command, 5, "free it first")
    assert (freed.returncode, freed.stdout) == (1, "3 threads, 0, hipErrorIllegalAddress")
    assert "use-after-free" in freed.stderr and "a.hip:8" in freed.stderr
