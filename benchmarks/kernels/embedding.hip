// Copies chosen rows of a table, with a thread for each element.
__global__ void embedding(const float* table, const int* chosen, int length, int total, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < total) out[i] = table[chosen[i / length] * length + i % length];
}
