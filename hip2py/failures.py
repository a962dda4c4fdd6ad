"""Turns any exception that ends a command into its one message."""

import errno
import os

from hip2py.errors import Hip2pyError


def explain(error: BaseException) -> str:
    if os.environ.get("HIP2PY_TRACEBACK"):
        import traceback

        return "".join(traceback.format_exception(error)).rstrip()
    if isinstance(error, Hip2pyError):
        return str(error)
    if isinstance(error, OSError):
        return f"hip2py: error: {_system_problem(error)}"
    if isinstance(error, MemoryError):
        return "hip2py: error: out of memory; try a smaller input, or close other programs"
    return (
        f"hip2py: internal error: {type(error).__name__}: {error}\n"
        "This is a bug in hip2py. Run again with HIP2PY_TRACEBACK=1 to see where it is."
    )


def _system_problem(error: OSError) -> str:
    problem = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{problem}; free some disk space, or point TMPDIR elsewhere"
    return f"{problem}; check the path and its permissions" if error.filename else problem
