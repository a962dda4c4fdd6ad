// Every thread reads, tests and writes the same word. Wavefronts may then disagree about a value that
// looks common to the block, but whichever comes first always goes on.
#include "checked.h"

__global__ void mark(int* marks) {
  bool found = false;
  for (int i = 0; i < 4; ++i) {
    if (!found) {
      if (marks[i] == 7) found = true;
      else marks[i] = 7;
    }
    __syncthreads();
  }
}

int main() {
  int* marks = managed<int>(4);
  mark<<<1, 256>>>(marks);
  finish();
  printf("%d %d %d %d\n", marks[0], marks[1], marks[2], marks[3]);
}
