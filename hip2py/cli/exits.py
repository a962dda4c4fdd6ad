"""How a command ends when something goes wrong."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hip2py.failures import explain


@contextmanager
def plain_errors() -> Iterator[None]:
    # Ctrl-C ends the process as it would any compiler or program, even in the middle of a kernel.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # If a standard stream is closed, one of our files would take its number, and the program's output.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    try:
        yield
    except Exception as error:
        sys.exit(explain(error))
