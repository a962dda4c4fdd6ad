"""Support code for kernels, written in the kernel language and compiled as plain functions."""
