// Enciphers pairs of words with XTEA.
__global__ void xtea(const unsigned* key, unsigned* words) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned left = words[2 * i], right = words[2 * i + 1], sum = 0;
  for (int turn = 0; turn < 32; turn++) {
    left += ((right << 4 ^ right >> 5) + right) ^ (sum + key[sum & 3]);
    sum += 0x9e3779b9u;
    right += ((left << 4 ^ left >> 5) + left) ^ (sum + key[sum >> 11 & 3]);
  }
  words[2 * i] = left;
  words[2 * i + 1] = right;
}
