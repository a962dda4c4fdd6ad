"""Runs host code that is written in the kernel language, by compiling it to machine code."""

from hip2py.hostcode.start import run_main
from hip2py.lang import host as _language
from hip2py.lang.host import *  # noqa: F403

__all__ = ["run_main"]
__all__ += _language.__all__
