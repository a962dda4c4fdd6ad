kernel void binary_search(global const int* table, int n, global const int* keys, global int* out) {
  int i = get_global_id(0), key = keys[i], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < key) low = middle + 1;
    else high = middle;
  }
  out[i] = low;
}
