kernel void find_roots(global const int* parents, global int* out) {
  int i = get_global_id(0), node = i;
  while (parents[node] != node) node = parents[node];
  out[i] = node;
}
