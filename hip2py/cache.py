"""A store of build results, addressed by content, that many runs can share.

The cache only ever saves time: an entry that is missing, damaged or cannot be written is rebuilt.
"""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from hip2py.errors import Hip2pyError

DEFAULT_LIMIT_MB = 2048
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PACKAGE = Path(__file__).parent
# Their versions decide what machine code a source becomes.
_TOOLS = ("ziglang", "llvmlite", "numba", "cffi")


def directory() -> Path:
    return _directory(os.environ.get("HIP2PY_CACHE"))


@cache
def _directory(chosen: str | None) -> Path:
    """Found once, since the program may change its working folder."""
    if chosen:
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("hip2py")


def limit() -> int:
    """The most bytes that the cache keeps."""
    text = os.environ.get("HIP2PY_CACHE_MB", str(DEFAULT_LIMIT_MB))
    if not text.isdecimal():
        raise Hip2pyError(f"HIP2PY_CACHE_MB is {text!r}; set it to a whole number of megabytes")
    return int(text) << 20


def digest(*parts: str | bytes) -> str:
    """A hash of the parts alone, for entries that do not depend on hip2py's own code."""
    state = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()[:40]


def key(*parts: str | bytes) -> str:
    """A hash of the parts, of hip2py's own code and of the compilers that it drives."""
    return digest(code_version(), *parts)


def stamp(path: str | Path) -> str:
    """Text that changes when a file is replaced or edited, found without reading the file."""
    status = os.stat(path)
    return f"{status.st_mtime_ns}:{status.st_size}"


@cache
def code_version(subpackage: str = "") -> str:
    from importlib.machinery import PathFinder

    files = [spec.origin for name in _TOOLS if (spec := PathFinder.find_spec(name)) and spec.origin]
    for folder, _, names in os.walk(_PACKAGE / subpackage):
        files += (f"{folder}/{name}" for name in names if name.endswith(".py"))
    return digest(*(f"{file} {stamp(file)}" for file in sorted(files)))


def read(kind: str, key: str) -> bytes | None:
    path = directory() / kind / key
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    data = stored[_CHECKSUM_BYTES:]
    if stored[:_CHECKSUM_BYTES] != _checksum(key, data):
        return None
    with suppress(OSError):
        os.utime(path)  # Trimming drops what was used longest ago.
    return data


def write(kind: str, key: str, data: bytes) -> None:
    path = directory() / kind / key
    partial = path.with_name(f"{key}.{os.getpid()}.{threading.get_ident()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(_checksum(key, data) + data)
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        return
    # Trimming reads the whole directory. The key is a fair die, so this trims about once for
    # every sixteenth of the limit that is written, whichever processes write it.
    if int(digest(key)[:8], 16) / 2**32 * limit() <= len(data) * 16:
        trim(limit())


def fetch(kind: str, key: str, make: Callable[[], bytes]) -> bytes:
    """The entry, which is made and stored if it is missing."""
    data = read(kind, key)
    if data is None:
        write(kind, key, data := make())
    return data


def _checksum(key: str, data: bytes) -> bytes:
    state = hashlib.sha256(key.encode())
    state.update(data)
    return state.digest()


def entries() -> Iterator[tuple[Path, os.stat_result]]:
    """Only files named as `write` names them: HIP2PY_CACHE may hold other things."""
    for path in directory().glob("*/" + "[0-9a-f]" * 40 + "*"):
        with suppress(OSError):
            yield path, path.stat()


def trim(size: int) -> None:
    """Drop the entries that were used longest ago, until `size` bytes are left."""
    for path, status in sorted(entries(), key=lambda entry: -entry[1].st_mtime_ns):
        size -= status.st_size
        if size < 0:
            with suppress(OSError):
                path.unlink()
