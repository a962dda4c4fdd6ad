kernel void xtea(global const unsigned* key, global unsigned* words) {
  int i = get_global_id(0);
  unsigned left = words[2 * i], right = words[2 * i + 1], sum = 0;
  for (int turn = 0; turn < 32; turn++) {
    left += ((right << 4 ^ right >> 5) + right) ^ (sum + key[sum & 3]);
    sum += 0x9e3779b9u;
    right += ((left << 4 ^ left >> 5) + left) ^ (sum + key[sum >> 11 & 3]);
  }
  words[2 * i] = left;
  words[2 * i + 1] = right;
}
