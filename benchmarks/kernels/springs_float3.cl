void pull(float3* force, const float3* from, const float3* to) {
  float3 gap = *to - *from;
  *force += gap * (1.0f / (dot(gap, gap) + 0.1f));
}

kernel void springs_float3(global const float* points, int n, global float* out) {
  int i = get_global_id(0);
  float3 here = vload3(i, points), force = 0;
  for (int j = 0; j < n; j++) {
    float3 there = vload3(j, points);
    pull(&force, &here, &there);
  }
  out[i] = dot(force, force);
}
