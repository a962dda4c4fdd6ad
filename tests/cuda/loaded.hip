__constant__ float weights[3];
__device__ int calls;

__global__ void weigh(float4* points) {
  float4 point = points[threadIdx.x];
  point.w = point.x * weights[0] + point.y * weights[1] + point.z * weights[2];
  points[threadIdx.x] = point;
  atomicAdd(&calls, 1);
}
