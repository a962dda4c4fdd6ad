"""Findings, printed in the style of a compiler's errors."""

import linecache
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from hip2py.errors import Location, Picklable

_LONGEST_EXCERPT = 200


class Finding(NamedTuple):
    kind: str
    message: str
    location: Location | None
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        lines = [f"{self.location or 'hip2py'}: error: {self.kind}: {self.message}", *_excerpt(self.location)]
        lines += (f"  note: {note}" for note in self.notes)
        return "\n".join(map(_printable, lines))


class KernelFault(Picklable):
    """A kernel went wrong. `code` is HIP's error for it."""

    def __init__(self, finding: Finding, code: int) -> None:
        super().__init__(str(finding))
        self.finding = finding
        self.code = code


# A finding that any of these accepts is neither printed nor listed.
suppressors: list[Callable[[Finding], bool]] = []
_reported: dict[object, Finding] = {}
_lock = threading.RLock()


def _excerpt(location: Location | None) -> list[str]:
    if location is None:
        return []
    line = _source_line(location).rstrip()
    if not line:
        return []
    # A column counts bytes.
    text, before = (
        _printable(part.decode("utf-8-sig", "replace").replace("\t", " "))[:_LONGEST_EXCERPT]
        for part in (line, line[:-1][: max(location.column - 1, 0)])
    )
    return [f"{location.line:5} | {text}", f"{'':5} | {'':{len(before)}}^"]


def _source_line(location: Location) -> bytes:
    if location.file in linecache.cache:
        return linecache.getline(location.file, location.line).encode(errors="replace")
    with suppress(OSError), open(location.file, encoding="latin-1") as file:
        return next((line for number, line in enumerate(file, 1) if number == location.line), "").encode(
            "latin-1"
        )
    return b""


def _printable(line: str) -> str:
    """Source text must not send control codes to the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def report(finding: Finding) -> None:
    """Print a finding, unless one of its kind was printed for the same line."""
    key = finding.kind, finding.location[:2] if finding.location else finding.message
    with _lock:
        if key not in _reported and not any(suppressor(finding) for suppressor in suppressors):
            _reported[key] = finding
            with suppress(OSError):
                os.write(2, f"{finding}\n".encode(errors="replace"))


def findings() -> list[Finding]:
    return list(_reported.values())
