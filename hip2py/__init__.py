"""Run HIP C++ programs on a CPU, and translate them to readable Python."""

__version__ = "0.1.0"
