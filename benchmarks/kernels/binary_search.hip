// Each thread finds its key's place in a sorted table.
__global__ void binary_search(const int* table, int n, const int* keys, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < key) low = middle + 1;
    else high = middle;
  }
  out[i] = low;
}
