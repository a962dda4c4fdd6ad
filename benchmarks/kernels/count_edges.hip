// Counts the edges at each vertex of a graph, with atomics in global memory.
__global__ void count_edges(const int2* edges, int* out) {
  int2 edge = edges[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&out[edge.x], 1);
  atomicAdd(&out[edge.y], 1);
}
