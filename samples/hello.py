"""hello.hip, translated by hip2py."""  # checksum df822798
# A first HIP program: copy to the device, launch a kernel, copy back.
from __future__ import annotations  # isort: skip_file
from hip2py.hostcode import host, run_main
from hip2py.lang import addr, blockDim, blockIdx, gridDim, i32, i64, kernel, printf, Ptr, sizeof, threadIdx, u64, uninitialized
from hello_library import exit, fprintf, hipFree, hipGetErrorString, hipGetLastError, hipMalloc, hipMemcpy, hipMemcpyDeviceToHost, hipMemcpyHostToDevice, hipSuccess, SOURCE_MAP, stderr, vector_int  # noqa: F401

# Squares each value in place. The first thread says hello.
@kernel
def square(values: Ptr[i32], n: i32) -> None:
    i = i32(blockIdx.x * blockDim.x + threadIdx.x)
    if i == 0:
        printf("Hello from the first of %d threads\n", gridDim.x * blockDim.x)
    if i < n:
        values[i] *= values[i]

@host
def main() -> None:
    n = 1000
    values = vector_int(n)
    for i in range(n):
        values[i] = i + 1
    on_device = uninitialized(Ptr[i32])
    status = hipMalloc(addr(on_device), u64(n) * sizeof(i32))
    if status != hipSuccess:
        fprintf(stderr, "%s: %s\n", "hipMalloc(&on_device, n * sizeof(int))", hipGetErrorString(status))
        exit(1)
    status = hipMemcpy(on_device, values.data(), u64(n) * sizeof(i32), hipMemcpyHostToDevice)
    if status != hipSuccess:
        fprintf(stderr, "%s: %s\n", "hipMemcpy(on_device, values.data(), n * sizeof(int), hipMemcpyHostToDevice)",
            hipGetErrorString(status))
        exit(1)
    square[(n + 255) // 256, 256](on_device, n)
    status = hipGetLastError()
    if status != hipSuccess:
        fprintf(stderr, "%s: %s\n", "hipGetLastError()", hipGetErrorString(status))
        exit(1)
    status = hipMemcpy(values.data(), on_device, u64(n) * sizeof(i32), hipMemcpyDeviceToHost)
    if status != hipSuccess:
        fprintf(stderr, "%s: %s\n", "hipMemcpy(values.data(), on_device, n * sizeof(int), hipMemcpyDeviceToHost)",
            hipGetErrorString(status))
        exit(1)
    status = hipFree(on_device)
    if status != hipSuccess:
        fprintf(stderr, "%s: %s\n", "hipFree(on_device)", hipGetErrorString(status))
        exit(1)
    sum = i64(0)
    for value in values:
        sum += value
    printf("The first %d squares add up to %ld\n", n, sum)
    values.destroy()

if __name__ == "__main__":
    run_main(main)
