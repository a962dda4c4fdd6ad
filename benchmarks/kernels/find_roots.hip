// Each thread follows parents up a forest, for as long as its own path is.
__global__ void find_roots(const int* parents, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, node = i;
  while (parents[node] != node) node = parents[node];
  out[i] = node;
}
