"""The CPU that code is made for."""

import os
from functools import cache
from typing import NamedTuple

import llvmlite.binding as llvm

from hip2py.errors import Hip2pyError

# What HIP2PY_CPU may limit code generation to: LLVM's name for it, and the feature that this CPU needs.
_LIMITS = {"avx512": ("x86-64-v4", "avx512bw"), "avx2": ("x86-64-v3", "avx2"), "sse2": ("x86-64", "sse2")}


class Target(NamedTuple):
    cpu: str
    features: str
    vector_bits: int

    @property
    def lanes(self) -> int:
        """Two registers of floats: one alone leaves the CPU waiting on each result."""
        return self.vector_bits // 16

    def masks_memory(self, size: int) -> bool:
        """Whether it has masked loads and stores for elements of this size."""
        return size in {512: (1, 2, 4, 8), 256: (4, 8), 128: ()}[self.vector_bits]


@cache
def host_target() -> Target:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    present = llvm.get_host_cpu_features()
    limit = os.environ.get("HIP2PY_CPU")
    if not limit:
        cpu, features = llvm.get_host_cpu_name(), present.flatten()
        limit = next((name for name, (_, needed) in _LIMITS.items() if present.get(needed)), "sse2")
    elif limit in _LIMITS and present.get(_LIMITS[limit][1]):
        cpu, features = _LIMITS[limit][0], "+sse2"
    else:
        usable = ", ".join(name for name, (_, needed) in _LIMITS.items() if present.get(needed))
        raise Hip2pyError(f"HIP2PY_CPU is {limit!r}; on this CPU it can be {usable}")
    bits = {"avx512": 512, "avx2": 256, "sse2": 128}[limit]
    # Without this, LLVM expands a wide gather into a branch for each lane.
    return Target(cpu, features + (",+fast-gather" if bits > 128 else ""), bits)
