// Nothing but the launch.
__global__ void empty(int* out) {}
