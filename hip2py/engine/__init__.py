"""Loads, compiles and runs kernels on the CPU."""
