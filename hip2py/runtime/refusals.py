"""Under --check, the <<<...>>> launches that were refused, and whose error the program never asked for."""

import math
import threading

from hip2py.check.report import Finding, report
from hip2py.errors import Location
from hip2py.runtime.devices import Triple, thread
from hip2py.runtime.interface import hip
from hip2py.symbols import demangle
from hip2py.target import MAX_THREADS_PER_BLOCK, SHARED_BYTES_PER_BLOCK

_unnoticed: dict[int, dict[Location | None, Finding]] = {}  # by thread


def _reason(code: int, grid: Triple, block: Triple, shared_bytes: int) -> str | None:
    threads = math.prod(block)
    if not 0 < threads <= MAX_THREADS_PER_BLOCK:
        return f"a block has {threads} threads, and may have 1 to {MAX_THREADS_PER_BLOCK}"
    match code:
        case hip.hipErrorLaunchFailure:
            return f"a block has {threads} threads, more than its __launch_bounds__"
        case hip.hipErrorInvalidValue:
            return (
                f"{shared_bytes} bytes of dynamic shared memory take it past {SHARED_BYTES_PER_BLOCK} in all"
            )
        case hip.hipErrorInvalidConfiguration if all(grid):  # An empty grid usually means an empty job.
            return f"the grid {grid} has 2**32 threads or more along an axis"
    return None


def note(symbol: str, code: int, grid: Triple, block: Triple, shared_bytes: int) -> None:
    """A program that calls hipLaunchKernel itself is given the error, so that does not count."""
    configuration, origin = thread.last_configured or (None, None)
    if (
        origin
        and configuration == (grid, block, shared_bytes)
        and (reason := _reason(code, grid, block, shared_bytes))
    ):
        message = f"{demangle(symbol)} does not run: {reason}"
        finding = Finding(
            "invalid-launch", message, origin(), ("hipGetLastError() after a launch tells this",)
        )
        _unnoticed.setdefault(threading.get_ident(), {})[finding.location] = finding


def noticed() -> None:
    _unnoticed.pop(threading.get_ident(), None)


def report_unnoticed() -> None:
    for findings in list(_unnoticed.values()):
        for finding in findings.values():
            report(finding)
