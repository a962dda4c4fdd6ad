kernel void layer_norm(global const float* rows, int n, global float* out) {
  local float sums[96];
  local float squares[96];
  int t = get_local_id(0), first = get_group_id(0) * n;
  float sum = 0, square = 0;
  for (int k = t; k < n; k += get_local_size(0)) {
    sum += rows[first + k];
    square += rows[first + k] * rows[first + k];
  }
  sums[t] = sum;
  squares[t] = square;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 64; distance > 0; distance /= 2) {
    if (t < distance && t + distance < 96) {
      sums[t] += sums[t + distance];
      squares[t] += squares[t + distance];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float mean = sums[0] / n, scale = rsqrt(squares[0] / n - mean * mean);
  for (int k = t; k < n; k += get_local_size(0)) out[first + k] = (rows[first + k] - mean) * scale;
}
