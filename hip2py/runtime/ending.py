"""How the process ends: last reports, and the exit status."""

import os
import sys
from collections.abc import Callable
from typing import NoReturn

from hip2py.failures import explain
from hip2py.runtime.interface import libc

FAILURE = 1

# Run in order as the process ends, whether the program finished or crashed.
last_steps: list[Callable[[], None]] = []
_spoiled = False


def spoil() -> None:
    """The program may go on, but the run will not count as a success."""
    global _spoiled
    _spoiled = True


def conclude(status: int) -> int:
    libc.fflush(0)
    while last_steps:
        last_steps.pop(0)()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    return FAILURE if _spoiled and status % 256 == 0 else status


def abandon(status: int) -> NoReturn:
    """End now. The program's own exit handlers could call back into a runtime that has just failed."""
    try:
        conclude(status)
    finally:
        os._exit(status)


def fail(error: BaseException) -> NoReturn:
    """No exception may travel through the program's C++ frames, and none may pass for a status."""
    libc.fflush(0)
    print(explain(error), file=sys.stderr)
    abandon(FAILURE)
