"""Tells a person at a terminal what is taking so long."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.5
_STANDARD_ERROR = 2
_ERASE_LINE = b"\r\x1b[K"


@contextmanager
def while_slow(activity: str) -> Iterator[None]:
    """Shows the activity and the seconds so far, and leaves no trace afterwards."""
    if not os.isatty(_STANDARD_ERROR):
        yield
        return
    done = threading.Event()
    text = "".join(filter(str.isprintable, activity))[:60]

    def show() -> None:
        seconds = 0
        while not done.wait(1 if seconds else _QUIET_SECONDS):
            seconds += 1
            os.write(_STANDARD_ERROR, _ERASE_LINE + f"hip2py: {text} ({seconds} s)".encode())
        if seconds:
            os.write(_STANDARD_ERROR, _ERASE_LINE)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
