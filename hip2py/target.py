"""The AMD architectures that hip2py can pose as."""

MAX_THREADS_PER_BLOCK = 1024
SHARED_BYTES_PER_BLOCK = 64 << 10


def architecture_for(warp_size: int) -> str:
    return {64: "gfx90a", 32: "gfx1100"}[warp_size]


def warp_size_of(architecture: str) -> int:
    """gfx10 and later (RDNA) run 32 lanes; earlier devices and CDNA run 64."""
    return 32 if architecture.startswith("gfx1") else 64
