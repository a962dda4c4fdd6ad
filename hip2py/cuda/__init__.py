"""Runs the same kernels on an NVIDIA card: their IR becomes PTX, and the runtime drives the card."""
