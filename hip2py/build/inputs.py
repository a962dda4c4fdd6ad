"""Caches a result together with the files that it came from, and those that would shadow them."""

import marshal
import os
import re
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from hip2py import cache

T = TypeVar("T")
# Installed files are many and seldom change, so their size and time stand in for their content.
_INSTALLED = ("/usr/", "/lib/", "/lib64/")
_LARGE = 4 << 20
_SEARCH_VARIABLES = (
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "HIP2PY_BUNDLED_LIBRARY",
)


class Inputs:
    """Collects what a build looked at."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.sought: set[str] = set()  # It matters only whether these exist.

    def read_rule(self, rule: bytes) -> list[str]:
        """Take the prerequisites of the first rule of a make dependency file."""
        line = os.fsdecode(rule).replace("\\\n", " ").partition("\n")[0].partition(": ")[2]
        files = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in re.findall(r"(?:\\ |\S)+", line)]
        self.read.update(files)
        return files

    def seek(self, folders: Iterable[str], names: Iterable[str]) -> None:
        """Where a whole subfolder is missing, watching it stands for all the names in it."""
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(name.partition("/")[0], []).append(name)
        for folder in folders:
            for first, group in groups.items():
                present = os.path.exists(os.path.join(folder, first))
                self.sought.update(os.path.join(folder, name) for name in (group if present else [first]))


def _fingerprint(path: str) -> str | None:
    try:
        if path.startswith(_INSTALLED) or os.path.getsize(path) > _LARGE:
            return cache.stamp(path)
        with open(path, "rb") as file:
            return cache.digest(file.read())
    except OSError:
        return None


def _changed_since(path: str, moment_ns: int) -> bool:
    try:
        return os.stat(path).st_ctime_ns >= moment_ns
    except OSError:
        return False


def cached(kind: str, description: Iterable[str | bytes], build: Callable[[Inputs], T]) -> T:
    """The result must be something that `marshal` can store."""
    key = cache.key(os.getcwd(), *(os.environ.get(name, "") for name in _SEARCH_VARIABLES), *description)
    if entry := cache.read(kind, key):
        stored: tuple[dict[str, str | None], dict[str, bool], Any] = marshal.loads(entry)
        read, sought, result = stored
        if all(_fingerprint(path) == value for path, value in read.items()) and all(
            os.access(path, os.F_OK) == present for path, present in sought.items()
        ):
            return result  # type: ignore[no-any-return]
    inputs, start = Inputs(), time.time_ns()
    built = build(inputs)
    read = {path: _fingerprint(path) for path in inputs.read}
    sought = {path: os.access(path, os.F_OK) for path in inputs.sought - inputs.read}
    # If a file changed during the build, nobody knows which version of it the result came from.
    if not any(_changed_since(path, start) for path in (*read, *filter(os.path.isfile, sought))):
        cache.write(kind, key, marshal.dumps((read, sought, built)))  # type: ignore[arg-type]
    return built
