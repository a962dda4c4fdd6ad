kernel void black_scholes(global const float* price, global const float* strike, global const float* years, global float* out) {
  int i = get_global_id(0);
  float rate = 0.02f, volatility = 0.3f, spread = volatility * sqrt(years[i]);
  float d1 = (log(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float d2 = d1 - spread;
  float discounted = strike[i] * exp(-rate * years[i]);
  out[i] = 0.5f * (price[i] * (1 + erf(d1 * 0.70710678f)) - discounted * (1 + erf(d2 * 0.70710678f)));
}
