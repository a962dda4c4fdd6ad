"""Zig's libc++ and glibc stubs, for a machine that has no C++ library to link with."""

import marshal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hip2py import cache
from hip2py.frontend import clang


def libraries() -> list[bytes]:
    key = cache.digest("bundled library", cache.stamp(clang.zig()[0]), cache.stamp(__file__))
    return list(marshal.loads(cache.fetch("libraries", key, _build)))


def _build() -> bytes:
    notice = "hip2py: no C++ library found; building the bundled one, which takes a minute or two, once"
    print(notice, file=sys.stderr, flush=True)
    with TemporaryDirectory() as folder:
        Path(folder, "empty.cpp").touch()
        link = clang.bundled_driver(["c++", "-s", "-shared", "empty.cpp", "-o", "empty"], folder)[-1]
        paths = [Path(folder, word) for word in link if word.endswith(".a") or ".so." in word]
        return marshal.dumps([path.read_bytes() for path in paths])
