// float3 arithmetic through operators and references.
__device__ float dot(const float3& a, const float3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ void pull(float3& force, const float3& from, const float3& to) {
  float3 gap = to - from;
  force += gap * (1.0f / (dot(gap, gap) + 0.1f));
}

__global__ void springs_float3(const float3* points, int n, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float3 here = points[i], force = make_float3(0, 0, 0);
  for (int j = 0; j < n; j++) pull(force, here, points[j]);
  out[i] = dot(force, force);
}
