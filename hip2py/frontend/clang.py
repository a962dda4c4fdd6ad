"""Runs the clang and lld of the ziglang wheel."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from hip2py.cache import digest
from hip2py.errors import Hip2pyError
from hip2py.frontend.options import CompileOptions

Side = Literal["host", "device"]

HEADERS = (Path(__file__).parent.parent / "grammar").resolve()
TRIPLE = f"{os.uname().machine}-linux-gnu"
# hipcc compiles every C++ file as HIP.
LANGUAGES = dict.fromkeys((".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++"), "hip") | {".c": "c"}
_UNOPTIMISED_IR = "-O0 -Xclang -disable-llvm-passes -g -fno-discard-value-names -S -emit-llvm -o -".split()


class CompileError(Hip2pyError):
    """A tool refused the user's code. Its own diagnostics come first in the report."""

    def __init__(self, message: str, diagnostics: str) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return self.diagnostics + super().__str__()


@cache
def zig_directory() -> Path:
    spec = find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise Hip2pyError("the C++ front end is missing; install it with `pip install ziglang`")
    return Path(spec.origin).parent


def zig(*arguments: str | Path) -> list[str]:
    return [str(zig_directory() / "zig"), *map(str, arguments)]


def driver() -> list[str]:
    return zig("clang", "--driver-mode=g++", f"--target={TRIPLE}", "-resource-dir", zig_directory() / "lib")


def run(command: Sequence[str], failure: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run a tool that never sees the user's standard input, and raise `failure` if it fails."""
    result = subprocess.run(command, input=stdin, capture_output=True)
    if result.returncode:
        raise CompileError(failure, result.stderr.decode(errors="replace"))
    return result


def language_of(source: Path, options: CompileOptions) -> str:
    language = options.language or LANGUAGES.get(source.suffix.lower())
    if language is None:
        raise Hip2pyError(f"cannot tell the language of {source}; name it with one of {' '.join(LANGUAGES)}")
    return "hip" if source.suffix == ".C" and not options.language else language


def unit_id(source: Path, options: CompileOptions) -> str:
    """Ties the two sides of one compilation together, and tells it from the others in a program."""
    return digest(str(source.absolute()), repr(options))


def language_flags(language: str, options: CompileOptions, side: Side) -> list[str]:
    """Everything that decides what a source means, and nothing about the output."""
    flags = ["-x", language]
    if options.std and ("++" in options.std) == (language != "c"):
        flags.append(f"-std={options.std}")
    elif language != "c":
        flags.append("-std=gnu++17")
    # -I, since -isystem would come after a ROCm install that the user names with -I.
    flags += [f"-I{HEADERS}", "--system-header-prefix=hip/", "--system-header-prefix=hip2py"]
    flags += ["-D__HIP_PLATFORM_AMD__=1", "-D__HIP2PY__=1"]
    if language == "hip":
        flags += ["-nogpulib", "-nogpuinc", f"--offload-arch={options.architecture}", f"--cuda-{side}-only"]
        flags += [f"-D__AMDGCN_WAVEFRONT_SIZE{tail}={options.warp_size}" for tail in ("", "__")]
        flags += ["-include", str(HEADERS / "hip2py_prelude.h")]
    if options.openmp:
        flags += ["-D_OPENMP=201811", "-Wno-source-uses-openmp"]  # The host runs its regions serially.
    if options.fast_math:
        flags.append("-ffast-math")
    flags += [f"-I{folder}" for folder in options.include_dirs]
    flags += [f"-D{macro}" for macro in options.defines]
    flags += [f"-U{macro}" for macro in options.undefines]
    flags += ["-Qunused-arguments", "-Wno-unknown-warning-option", *options.flags]
    return [*flags, *options.host_flags] if side == "host" else flags


def compile_source(source: Path, options: CompileOptions, side: Side, *output: str) -> tuple[bytes, str]:
    """Returns what clang wrote to its standard output, and its warnings."""
    _check_readable(source)
    command = [*driver(), *language_flags(language_of(source, options), options, side), *output]
    command.append(f"-cuid={unit_id(source, options)}")
    if not options.warnings:
        command.append("-w")
    if sys.stderr.isatty() and "NO_COLOR" not in os.environ:
        command.append("-fcolor-diagnostics")
    # "./" keeps a name that starts with - or @ from being read as an option.
    command.append(f"./{source}" if str(source).startswith(("-", "@")) else str(source))
    result = run(command, f"{source} does not compile")
    return result.stdout, result.stderr.decode(errors="replace")


def _check_readable(source: Path) -> None:
    try:
        with source.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise Hip2pyError(f"cannot read {source}: {error.strerror}; check the path") from None
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or start[0::2] == b"\0\0" or start[1::2] == b"\0\0":
        raise Hip2pyError(f"{source} is saved as UTF-16 or UTF-32; save it as UTF-8")


def unoptimised_ir(source: Path, options: CompileOptions, side: Side, *extra: str) -> tuple[str, str]:
    """Returns the IR and clang's warnings."""
    output, warnings = compile_source(source, options, side, *_UNOPTIMISED_IR, *extra)
    return output.decode(errors="replace"), warnings


def device_ir(source: Path, options: CompileOptions) -> str:
    return unoptimised_ir(source, options, "device")[0]


def host_ir(source: Path, options: CompileOptions) -> str:
    return unoptimised_ir(source, options, "host")[0]


def search_path(language: str, options: CompileOptions) -> list[str]:
    """The folders in which headers are sought, with those that do not exist yet."""
    plain = language_flags("c++" if language == "hip" else language, options, "host")
    listing = subprocess.run([*driver(), *plain, "-E", "-v", os.devnull], capture_output=True).stderr
    return re.findall(
        r'^(?: |ignoring nonexistent directory ")(?!["(])(.+?)"?$', os.fsdecode(listing), re.MULTILINE
    )
