// Updates structs that each fill a cache line.
typedef struct {
  float value[8], change[8];
} Cell;

__global__ void large_records(Cell* cells) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Cell cell = cells[i];
  for (int k = 0; k < 8; k++) cell.value[k] += 0.5f * cell.change[k];
  cells[i] = cell;
}
