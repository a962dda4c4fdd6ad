"""The subscribers behind --trace and --stats."""

import json
import os
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from hip2py.errors import Hip2pyError
from hip2py.runtime.interface import declarations, ffi, text_of
from hip2py.runtime.tracing import Record

_HOST = 0  # Chrome's format wants a process for each group of tracks; device n is process n + 1.


def readable_arguments(name: str, ctype: Any, arguments: tuple[Any, ...]) -> dict[str, object]:
    declaration = declarations[name]
    spellings = declaration.signature.partition("(")[2][:-1].split(", ")
    # Only input strings are followed: any other char* may be a buffer that the call has yet to fill.
    return {
        parameter: text_of(value)
        if value
        and (spelling == "const char *" or (spelling == "char *" and name.startswith("__hipRegister")))
        else readable(kind, value)
        for parameter, spelling, kind, value in zip(
            declaration.parameters, spellings, ctype.args, arguments, strict=False
        )
    }


def readable(ctype: Any, value: Any) -> object:
    """A C value as JSON can hold it."""
    match ctype.kind:
        case "void":
            return None
        case "enum":
            return ctype.elements.get(value, value)
        case "struct":
            return {name: readable(field.type, getattr(value, name)) for name, field in ctype.fields}
        case "pointer" | "function":
            return hex(int(ffi.cast("uintptr_t", value)))
        case "primitive":
            return hex(value) if ctype.cname == "uintptr_t" else value
    raise NotImplementedError(f"no text for {ctype}")


class TraceFile:
    """Chrome's trace JSON. The file is complete after every record, so it survives any crash."""

    _TAIL = b"\n]}\n"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.Lock()
        self.start_ns = time.perf_counter_ns()
        self.tracks: set[tuple[int, int]] = set()
        self.size = 0
        try:
            self.file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        except OSError as error:
            raise Hip2pyError(
                f"cannot write the trace to {path}: {error.strerror}; choose another place"
            ) from None
        self._append('{"traceEvents": [\n', _label("process_name", _HOST, 0, "host"))

    def __call__(self, record: Record) -> None:
        process, track = (record.stream[0] + 1, record.stream[1]) if record.stream else (_HOST, record.thread)
        results = {} if record.result is None else {"return": record.result}
        event = {"ph": "X", "name": record.name, "cat": record.category, "pid": process, "tid": track}
        event |= {
            "ts": (record.start_ns - self.start_ns) / 1000,
            "dur": (record.end_ns - record.start_ns) / 1000,
        }
        with self.lock:
            if record.stream and (process, track) not in self.tracks:
                self.tracks.add((process, track))
                self._append(",\n", _label("process_name", process, track, f"device {process - 1}"))
                self._append(",\n", _label("thread_name", process, track, f"stream {track}"))
            self._append(",\n", event | {"args": record.arguments | results})

    def _append(self, separator: str, event: dict[str, Any]) -> None:
        data = (separator + json.dumps(event)).encode()
        try:
            complete = os.pwrite(self.file, data + self._TAIL, self.size) == len(data + self._TAIL)
        except OSError as error:
            raise Hip2pyError(f"cannot write the trace to {self.path}: {error.strerror}") from None
        if not complete:
            raise Hip2pyError(f"cannot write the trace to {self.path}: the disk is full")
        self.size += len(data)


def _label(what: str, process: int, track: int, name: str) -> dict[str, Any]:
    return {"ph": "M", "name": what, "pid": process, "tid": track, "args": {"name": name}}


class Statistics:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.totals: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])

    def __call__(self, record: Record) -> None:
        with self.lock:
            total = self.totals[record.category, record.name]
            total[0] += 1
            total[1] += record.end_ns - record.start_ns

    def show(self) -> None:
        rows = sorted(self.totals.items(), key=lambda row: -row[1][1])
        for title, categories in (
            ("kernel", {"kernel"}),
            ("transfer", {"copy", "fill"}),
            ("API call", {"call"}),
        ):
            print(f"\n{'calls':>9} {'total ms':>12} {'mean us':>12}  {title}", file=sys.stderr)
            for (category, name), (calls, ns) in rows:
                if category in categories:
                    print(f"{calls:9} {ns / 1e6:12.3f} {ns / calls / 1e3:12.1f}  {name}", file=sys.stderr)
