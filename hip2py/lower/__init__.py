"""Lowers the kernel language to numba functions that run groups of threads as SIMD lanes."""
