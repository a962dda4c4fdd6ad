"""What hip2py-cc writes in place of an executable: a shell line, then the linked program."""

import shlex
import sys
from pathlib import Path

from hip2py.errors import Hip2pyError

_SEPARATOR = b"\n# The compiled host code and the kernels' Python follow. Device: "


def write(path: Path, image: bytes, architecture: str) -> None:
    launcher = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m hip2py.cli.launcher "$0" "$@"'
    if path.is_file():
        path.unlink()  # A program that is still running keeps the old file.
    path.write_bytes(
        launcher.encode(errors="surrogateescape") + _SEPARATOR + f"{architecture}\n".encode() + image
    )
    if path.is_file():
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)


def read(path: Path) -> tuple[bytes, str]:
    """Returns the program's image and its device's architecture."""
    architecture, _, image = path.read_bytes().partition(_SEPARATOR)[2].partition(b"\n")
    if not image:
        raise Hip2pyError(f"{path} is damaged; build it again")
    return image, architecture.decode()
