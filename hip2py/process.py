"""Makes this Python process behave as the program's own, and runs the program in it."""

import io
import os
import signal
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import NamedTuple, NoReturn

from hip2py.check import report
from hip2py.debug.offer import offer_debugger
from hip2py.engine.settings import chosen_device, settings
from hip2py.errors import Hip2pyError
from hip2py.runtime import capi, crashes, devices, ending, findings, memory, refusals, tracing
from hip2py.runtime.interface import ffi, libc

_FULLY_BUFFERED, _LINE_BUFFERED = 0, 1


class Suppression(NamedTuple):
    kind: str = "*"
    file: str = "*"  # a pattern for the end of the path
    line: int | None = None

    def covers(self, finding: report.Finding) -> bool:
        file, line, _ = finding.location or ("unknown", 0, 0)
        return (
            fnmatchcase(finding.kind, self.kind)
            and PurePath(file).match(self.file)
            and self.line in (None, line)
        )


class RunOptions(NamedTuple):
    devices: int = 1
    workers: int | None = None
    check: bool = False
    check_report: Path | None = None
    suppress: tuple[Suppression, ...] = ()
    trace: Path | None = None
    stats: bool = False
    debug: str | None = None
    block: tuple[int, int, int] = (0, 0, 0)
    thread: tuple[int, int, int] = (0, 0, 0)
    device: str | None = None


def run(main: Callable[[], int], options: RunOptions, architecture: str | None = None) -> NoReturn:
    """Leaves through C's exit, so that the program's destructors can still call the runtime."""
    devices.configure(options.devices, architecture or devices.architecture())
    settings.workers = options.workers or _share_of_cores()
    if chosen_device(options.device) == "cuda":
        _use_card(options)
    _arrange_checks(options)
    _arrange_tracing(options)
    offer_debugger()
    if options.debug:
        from hip2py.debug.request import follow

        follow(options.debug, options.block, options.thread)
    _undo_python_setup()
    crashes.install()
    libc.on_exit(_on_exit, 0)
    try:
        status = main()
    except Exception as error:
        ending.fail(error)
    libc.exit(status)
    raise AssertionError("exit returned")


@ffi.callback("void(int, uintptr_t)", onerror=capi.fail_in_callback)  # type: ignore[untyped-decorator]
def _on_exit(status: int, unused: int) -> None:
    """Registered before the program was loaded, so it runs after the program's own handlers."""
    if settings.check:
        libc.fflush(0)
        refusals.report_unnoticed()
        # What a failing program leaves behind says nothing about its normal path.
        if status == 0:
            kept = memory.owned()
            findings.leaks(held for held in kept if held.kind != "registered" and not held.owner.in_graph)
        if report.findings():
            ending.spoil()
    if (final := ending.conclude(status)) != status:
        libc.exit(final)  # glibc goes on with the remaining handlers, and uses the newer status.


def _use_card(options: RunOptions) -> None:
    if options.check or options.check_report or options.debug or options.devices > 1:
        raise Hip2pyError(
            "--check, --debug and --devices work only on the CPU; drop them, or add --device cpu"
        )
    from hip2py.cuda import calls

    calls.install()


def _share_of_cores() -> int:
    """The ranks of an MPI job divide the machine between them."""
    ranks = int(os.environ.get("OMPI_COMM_WORLD_LOCAL_SIZE") or os.environ.get("MPI_LOCALNRANKS") or 1)
    share = max((os.cpu_count() or 1) // ranks, 1)
    return int(min(settings.workers, share) if ranks > 1 else settings.workers)


def _arrange_checks(options: RunOptions) -> None:
    settings.check = options.check or options.check_report is not None
    report.suppressors.extend(rule.covers for rule in options.suppress)
    if options.check_report:
        from hip2py.runtime import sarif

        path = options.check_report.absolute()
        sarif.write(path, [])  # A path that cannot be written should fail now, not after the run.
        ending.last_steps.append(lambda: sarif.write(path, report.findings()))


def _arrange_tracing(options: RunOptions) -> None:
    if options.trace or options.stats:
        from hip2py.runtime import reporting

        if options.trace:
            tracing.subscribe(reporting.TraceFile(options.trace))
        if options.stats:
            statistics = reporting.Statistics()
            tracing.subscribe(statistics)
            ending.last_steps.append(statistics.show)


def _undo_python_setup() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if getattr(sys.stdout, "write_through", False):  # PYTHONUNBUFFERED turns off C's buffers too.
        for file, stream in enumerate((libc.stdin, libc.stdout)):
            mode = _LINE_BUFFERED if os.isatty(file) else _FULLY_BUFFERED
            libc.setvbuf(stream, libc.malloc(io.DEFAULT_BUFFER_SIZE), mode, io.DEFAULT_BUFFER_SIZE)
