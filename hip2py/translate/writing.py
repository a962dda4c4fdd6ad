"""Writes modules, but never over a file that hip2py did not write or that has been edited since."""

import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path

from hip2py.errors import Hip2pyError

_SEAL = re.compile(rb"  # checksum ([0-9a-f]{8})(?=\n)")


def sealed(text: str) -> bytes:
    """The first line, which is the docstring, gets a checksum that shows whether the file is edited."""
    data = text.encode(errors="backslashreplace")
    return data.replace(b"\n", b"  # checksum %08x\n" % zlib.crc32(data), 1)


def is_untouched(data: bytes) -> bool:
    seal = _SEAL.search(data, 0, data.find(b"\n") + 1)
    return not data or (
        seal is not None and int(seal[1], 16) == zlib.crc32(data[: seal.start()] + data[seal.end() :])
    )


def write_modules(texts: Mapping[Path, str], force: bool) -> bool:
    """All of them or none. Returns whether any file changed."""
    try:
        changed = {}
        for path, text in texts.items():
            if (present := _present(path)) != (data := sealed(text)):
                changed[path] = data
                if not force and not is_untouched(present):
                    raise Hip2pyError(
                        f"{path} was not written by hip2py, or has been edited; --force replaces it"
                    )
        for path, data in changed.items():
            _replace(path, data)
    except OSError as error:
        raise Hip2pyError(f"cannot write {path}: {error.strerror}") from None
    return bool(changed)


def _present(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() or path.is_dir() else b""


def _replace(path: Path, data: bytes) -> None:
    """An interrupted run leaves the old file or the new one, not a part that would look edited."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.resolve().with_name(f".{path.name}.{os.getpid()}")
    partial.write_bytes(data)
    partial.replace(path.resolve())
