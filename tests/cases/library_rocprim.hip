// rocPRIM's own headers, as they are (Debian's librocprim-dev), against the standard algorithms.
#include "checked.h"

#include <numeric>
#include <rocprim/rocprim.hpp>
#include <vector>

const int BLOCK = 128, N = 20000;
enum { WARP_SUM, WARP_SCAN, WARP_SORT, BLOCK_SUM, BLOCK_SCAN, BLOCK_SORT, RESULTS };

__global__ __launch_bounds__(BLOCK) void collectives(const int* input, int* results) {
  using WarpReduce = rocprim::warp_reduce<int, 32>;
  using WarpScan = rocprim::warp_scan<int, 32>;
  using BlockReduce = rocprim::block_reduce<int, BLOCK>;
  using BlockScan = rocprim::block_scan<int, BLOCK>;
  using BlockSort = rocprim::block_radix_sort<int, BLOCK, 1>;
  __shared__ WarpReduce::storage_type warp_reduce[BLOCK / 32];
  __shared__ WarpScan::storage_type warp_scan[BLOCK / 32];
  __shared__ BlockReduce::storage_type block_reduce;
  __shared__ BlockScan::storage_type block_scan;
  __shared__ BlockSort::storage_type block_sort;
  int t = threadIdx.x, value = input[t], key = value, keys[1] = {value};
  WarpReduce().reduce(value, results[WARP_SUM * BLOCK + t], warp_reduce[t / 32]);
  WarpScan().inclusive_scan(value, results[WARP_SCAN * BLOCK + t], warp_scan[t / 32]);
  rocprim::warp_sort<int, 32>().sort(key);
  BlockReduce().reduce(value, results[BLOCK_SUM * BLOCK + t], block_reduce);
  BlockScan().inclusive_scan(value, results[BLOCK_SCAN * BLOCK + t], block_scan);
  BlockSort().sort(keys, block_sort);
  results[WARP_SORT * BLOCK + t] = key;
  results[BLOCK_SORT * BLOCK + t] = keys[0];
}

void check(const char* name, const int* input, int count, const int* sum, const int* scan, const int* sorted) {
  std::vector<int> wanted(count);
  std::partial_sum(input, input + count, wanted.begin());
  assert(*sum == wanted.back() && std::equal(wanted.begin(), wanted.end(), scan));
  std::partial_sort_copy(input, input + count, wanted.begin(), wanted.end());
  assert(std::equal(wanted.begin(), wanted.end(), sorted));
  printf("%s: reduce, scan and sort\n", name);
}

// Calls a device-wide algorithm twice: for the size of its workspace, then for the result.
template <class Algorithm> int* with_workspace(Algorithm algorithm) {
  int* output = managed<int>(N);
  size_t bytes;
  assert(algorithm(nullptr, bytes, output) == hipSuccess);
  assert(algorithm(managed<char>(bytes), bytes, output) == hipSuccess);
  finish();
  return output;
}

int main() {
  int *input = managed<int>(N), *results = managed<int>(RESULTS * BLOCK);
  for (int i = 0; i < N; ++i) input[i] = int(scramble(i) % 100001) - 50000;
  collectives<<<1, BLOCK>>>(input, results);
  finish();
  auto result = [&](int kind) { return results + kind * BLOCK; };
  check("warp", input + 96, 32, result(WARP_SUM) + 96, result(WARP_SCAN) + 96, result(WARP_SORT) + 96);
  check("block", input, BLOCK, result(BLOCK_SUM), result(BLOCK_SCAN), result(BLOCK_SORT));

  int* sum = with_workspace([&](void* space, size_t& bytes, int* out) { return rocprim::reduce(space, bytes, input, out, N); });
  int* scan = with_workspace([&](void* space, size_t& bytes, int* out) { return rocprim::inclusive_scan(space, bytes, input, out, N); });
  int* sorted = with_workspace([&](void* space, size_t& bytes, int* out) { return rocprim::radix_sort_keys(space, bytes, input, out, N); });
  check("device", input, N, sum, scan, sorted);
}
