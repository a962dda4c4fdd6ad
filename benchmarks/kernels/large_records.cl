typedef struct {
  float value[8], change[8];
} Cell;

kernel void large_records(global Cell* cells) {
  int i = get_global_id(0);
  Cell cell = cells[i];
  for (int k = 0; k < 8; k++) cell.value[k] += 0.5f * cell.change[k];
  cells[i] = cell;
}
