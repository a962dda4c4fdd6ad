"""Calls kernels from Python, on NumPy arrays."""
