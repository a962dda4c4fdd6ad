kernel void count_edges(global const int2* edges, global int* out) {
  int2 edge = edges[get_global_id(0)];
  atomic_add(&out[edge.x], 1);
  atomic_add(&out[edge.y], 1);
}
