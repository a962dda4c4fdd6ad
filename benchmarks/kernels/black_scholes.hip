// Option prices: a logarithm, an exponential, a root and two error functions.
__global__ void black_scholes(const float* price, const float* strike, const float* years, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float rate = 0.02f, volatility = 0.3f, spread = volatility * sqrtf(years[i]);
  float d1 = (logf(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float d2 = d1 - spread;
  float discounted = strike[i] * expf(-rate * years[i]);
  out[i] = 0.5f * (price[i] * (1 + erff(d1 * 0.70710678f)) - discounted * (1 + erff(d2 * 0.70710678f)));
}
