// Every thread reads the ticket, and thread 0 moves it on before the others have done so.
#include <hip/hip_runtime.h>

__global__ void take(int* out) {
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = 1;
  __syncthreads();
  int mine = ticket;                        // FAULT: race
  if (threadIdx.x == 0) ticket = mine + 1;
  __syncthreads();
  out[threadIdx.x] = mine + ticket;
}

int main() {
  int* out;
  hipMalloc(&out, 128 * sizeof(int));
  take<<<1, 128>>>(out);
  hipFree(out);
}
