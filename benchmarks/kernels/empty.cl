kernel void empty(global int* out) {}
