// Cooperative groups: the grid, the block, tiles of a wavefront and the threads that are active together.
#pragma once
#pragma GCC system_header

#include <hip/hip_runtime.h>

#if defined(__HIP__)
__device__ void __grid_sync();

namespace cooperative_groups {

// Any group. The classes below add to it, and replace its calls with ones that need no test of the scope.
class thread_group {
 public:
  enum class scope { wavefront, block, grid };

  __device__ thread_group(scope reach, unsigned size, unsigned rank) : reach(reach), members(size), rank(rank) {}
  __device__ unsigned size() const { return members; }
  __device__ unsigned num_threads() const { return members; }
  __device__ unsigned thread_rank() const { return rank; }
  __device__ bool is_valid() const { return true; }
  __device__ void sync() const {
    if (reach == scope::grid) __grid_sync();
    else if (reach == scope::block) __syncthreads();
    else __syncwarp();
  }

 private:
  scope reach;
  unsigned members, rank;
};

class thread_block : public thread_group {
 public:
  __device__ thread_block() : thread_group(scope::block, size(), thread_rank()) {}
  __device__ static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ static unsigned num_threads() { return size(); }
  __device__ static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __device__ static dim3 group_index() { return blockIdx; }
  __device__ static dim3 thread_index() { return threadIdx; }
  __device__ static dim3 group_dim() { return blockDim; }
  __device__ static dim3 dim_threads() { return blockDim; }
  __device__ static void sync() { __syncthreads(); }
};

class grid_group : public thread_group {
 public:
  __device__ grid_group()
      : thread_group(scope::grid, num_blocks() * thread_block::size(),
                     block_rank() * thread_block::size() + thread_block::thread_rank()) {}
  __device__ static unsigned num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
  __device__ static unsigned block_rank() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __device__ static dim3 block_index() { return blockIdx; }
  __device__ static dim3 group_dim() { return gridDim; }
  __device__ static dim3 dim_blocks() { return gridDim; }
  __device__ static void sync() { __grid_sync(); }
};

// Some lanes of one wavefront. `Group` supplies lanes(), lane_of(rank) and ranks_of(lanes).
template <class Group> class lane_group : public thread_group {
 public:
  __device__ lane_group(unsigned size, unsigned rank, unsigned siblings, unsigned place)
      : thread_group(scope::wavefront, size, rank), siblings(siblings), place(place) {}
  __device__ unsigned meta_group_size() const { return siblings; }
  __device__ unsigned meta_group_rank() const { return place; }
  __device__ static void sync() { __syncwarp(); }

  template <class T> __device__ T shfl(T value, int rank) const { return read(value, unsigned(rank) % self().size()); }
  template <class T> __device__ T shfl_down(T value, unsigned delta) const { return read_or_keep(value, thread_rank() + delta); }
  template <class T> __device__ T shfl_up(T value, unsigned delta) const { return read_or_keep(value, thread_rank() - delta); }
  template <class T> __device__ T shfl_xor(T value, unsigned mask) const { return read_or_keep(value, thread_rank() ^ mask); }

  __device__ unsigned long long ballot(int predicate) const { return self().ranks_of(__ballot(predicate)); }
  __device__ int any(int predicate) const { return (__ballot(predicate) & self().lanes()) != 0; }
  __device__ int all(int predicate) const { return !any(!predicate); }
  template <class T> __device__ unsigned long long match_any(T value) const { return self().ranks_of(__match_any(value)); }
  template <class T> __device__ unsigned long long match_all(T value, int& all_match) const {
    return self().ranks_of(__match_all_sync(self().lanes(), value, &all_match));
  }

 private:
  __device__ const Group& self() const { return static_cast<const Group&>(*this); }
  template <class T> __device__ T read_or_keep(T value, unsigned rank) const {
    return read(value, rank < self().size() ? rank : thread_rank());
  }
  template <class T> __device__ T read(T value, unsigned rank) const {
    int lane = self().lane_of(rank);
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (unsigned& word : words) word = __shfl(word, lane);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
  }

  unsigned siblings, place;
};

class coalesced_group : public lane_group<coalesced_group> {
 public:
  __device__ explicit coalesced_group(unsigned long long lanes, unsigned siblings = 1, unsigned place = 0)
      : lane_group(__popcll(lanes), __popcll(lanes & __lanemask_lt()), siblings, place), mask(lanes) {}
  __device__ unsigned long long lanes() const { return mask; }
  __device__ int lane_of(unsigned rank) const {
    return mask & (mask + 1) ? __fns64(mask, 0, rank + 1) : rank;
  }
  __device__ unsigned long long ranks_of(unsigned long long lanes) const {
    unsigned long long ranks = 0, bit = 1;
    for (unsigned long long rest = mask; rest; rest &= rest - 1, bit <<= 1) ranks |= rest & -rest & lanes ? bit : 0;
    return ranks;
  }

 private:
  unsigned long long mask;
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public lane_group<thread_block_tile<Size>> {
  static_assert(Size && Size <= warpSize && !(Size & (Size - 1)), "a tile is a power of two, up to the warp size");

 public:
  __device__ explicit thread_block_tile(unsigned parent_size, unsigned parent_rank)
      : lane_group<thread_block_tile>(Size, __lane_id() % Size, (parent_size + Size - 1) / Size, parent_rank / Size) {}
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static int lane_of(unsigned rank) { return (__lane_id() & -Size) + rank; }
  __device__ static unsigned long long lanes() { return ~0ull >> (64 - Size) << lane_of(0); }
  __device__ static unsigned long long ranks_of(unsigned long long set) { return (set & lanes()) >> lane_of(0); }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  __device__ explicit thread_block_tile(const Parent& parent) : thread_block_tile<Size, void>(parent.size(), parent.thread_rank()) {}
};

using tiled_group = thread_group;

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline thread_group this_thread() { return {thread_group::scope::wavefront, 1, 0}; }
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned Size, class Parent> __device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(parent);
}
__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return {thread_group::scope::wavefront, size, parent.thread_rank() & (size - 1)};
}
__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  unsigned place = parent.thread_rank() / size;
  return coalesced_group(__match_any(place) & parent.lanes(), (parent.size() + size - 1) / size, place);
}
template <class Group> __device__ coalesced_group binary_partition(const Group& parent, bool predicate) {
  unsigned long long chosen = __ballot(predicate);
  return coalesced_group(parent.lanes() & (predicate ? chosen : ~chosen & __activemask()), 2, predicate);
}

template <class Group> __device__ unsigned group_size(const Group& group) { return group.size(); }
template <class Group> __device__ unsigned thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> __device__ bool is_valid(const Group& group) { return group.is_valid(); }
template <class Group> __device__ void sync(const Group& group) { group.sync(); }

#define HIP2PY_GROUP_OPERATOR(name, formula)                                  \
  template <class T> struct name {                                            \
    __device__ T operator()(const T& a, const T& b) const { return formula; } \
  };
HIP2PY_GROUP_OPERATOR(plus, a + b)
HIP2PY_GROUP_OPERATOR(less, b < a ? b : a)
HIP2PY_GROUP_OPERATOR(greater, a < b ? b : a)
HIP2PY_GROUP_OPERATOR(bit_and, a & b)
HIP2PY_GROUP_OPERATOR(bit_or, a | b)
HIP2PY_GROUP_OPERATOR(bit_xor, a ^ b)

template <class Group, class T, class Operator = plus<T>>
__device__ T inclusive_scan(const Group& group, T value, Operator combine = {}) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}
template <class Group, class T, class Operator = plus<T>>
__device__ T exclusive_scan(const Group& group, T value, Operator combine = {}) {
  T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() ? earlier : T();
}
template <class Group, class T, class Operator> __device__ T reduce(const Group& group, T value, Operator combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups
#endif
