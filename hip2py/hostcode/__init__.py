"""Runs host code that is written in the kernel language, by compiling it to machine code."""

from hip2py.hostcode.start import run_main

__all__ = ["run_main"]
