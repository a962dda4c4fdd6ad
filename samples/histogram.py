"""histogram.hip, translated by hip2py."""  # checksum d4297e89
# Counts the letters of a text, in shared memory first and then across blocks.
from __future__ import annotations  # isort: skip_file
from hip2py.hostcode import host, run_main
from hip2py.lang import addr, atomicAdd, blockDim, blockIdx, char, gridDim, i8, i32, kernel, local, printf, Ptr, shared, sizeof, syncthreads, threadIdx, u32, uninitialized
from histogram_library import hipFree, hipMalloc, hipMemcpy, hipMemcpyDeviceToHost, hipMemcpyHostToDevice, hipMemset, SOURCE_MAP, strlen  # noqa: F401

LETTERS = 26
THREADS = 64

@kernel
def count_letters(text: Ptr[i8], length: i32, counts: Ptr[u32]) -> None:
    own = shared(u32, LETTERS)
    if threadIdx.x < LETTERS:
        own[threadIdx.x] = 0
    syncthreads()
    # Each thread takes every so-manyth character.
    for i in range(i32(blockIdx.x * blockDim.x + threadIdx.x), length, i32(gridDim.x * blockDim.x)):
        letter = text[i]
        if letter >= char("a") and letter <= char("z"):
            atomicAdd(own + (i32(letter) - ord("a")), 1)
    syncthreads()
    if threadIdx.x < LETTERS:
        atomicAdd(counts + threadIdx.x, own[threadIdx.x])

@host
def main(argc: i32, argv: Ptr[Ptr[i8]]) -> None:
    text = argv[1] if argc > 1 else "a wavefront is a vector"
    length = i32(strlen(text))
    counts = local(u32, LETTERS)
    device_text = uninitialized(Ptr[i8])
    device_counts = uninitialized(Ptr[u32])
    hipMalloc(addr(device_text), length)
    hipMalloc(addr(device_counts), sizeof(counts))
    hipMemcpy(device_text, text, length, hipMemcpyHostToDevice)
    hipMemset(device_counts, 0, sizeof(counts))
    count_letters[4, THREADS](device_text, length, device_counts)
    hipMemcpy(counts, device_counts, sizeof(counts), hipMemcpyDeviceToHost)
    hipFree(device_text)
    hipFree(device_counts)
    for i in range(LETTERS):
        if counts[i]:
            printf("%c %u\n", ord("a") + i, counts[i])

if __name__ == "__main__":
    run_main(main)
