"""The lowered form of a translation, for people to read."""

from hip2py.lang.functions import Function
from hip2py.lower.abi import Options
from hip2py.lower.pipeline import HEADER, lower_kernel
from hip2py.lower.program import Namespace
from hip2py.lower.target import host_target

_BLOCK_THREADS = 256


def lowered_source(namespace: Namespace, warp_size: int) -> str:
    parts = [f'"""Kernels as numba loops over blocks and groups of lanes."""\n\n# ruff: noqa\n{HEADER}']
    for kernel in dict.fromkeys(value for value in namespace.values() if isinstance(value, Function)):
        if kernel.kind == "kernel":
            threads = min(kernel.launch_bounds or _BLOCK_THREADS, _BLOCK_THREADS)
            options = Options((threads, 1, 1), warp_size, host_target().lanes)
            text = lower_kernel(kernel, options, namespace.get("SYMBOLS", {}).get, [namespace]).text
            parts.append(f"# {kernel.name}, for blocks of {threads} threads\n{text}")
    return "\n\n".join(parts)
