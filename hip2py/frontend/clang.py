"""Runs the clang and lld of the ziglang wheel."""

import os
import re
import stat
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from hip2py.cache import digest
from hip2py.errors import Hip2pyError
from hip2py.frontend.options import CompileOptions

Side = Literal["host", "device"]

HEADERS = (Path(__file__).parent.parent / "grammar").resolve()
TRIPLE = f"{os.uname().machine}-linux-gnu"
# hipcc compiles every C++ file as HIP.
LANGUAGES = dict.fromkeys((".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++"), "hip") | {".c": "c"}
MAX_SOURCE_MB = 64
_OLDEST_GLIBC = "2.28"
_UNOPTIMISED_IR = "-O0 -Xclang -disable-llvm-passes -g -fstandalone-debug -fno-discard-value-names -S -emit-llvm -o -".split()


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
    if result.returncode < 0 or b"Stack dump:" in result.stderr or b"out of memory" in result.stderr[-200:]:
        cause = "the compiler ran out of stack or memory; simplify what is very large or deeply nested"
        raise CompileError(f"{failure}: {cause}", "")
    if result.returncode:
        diagnostics = result.stderr.decode(errors="replace")
        raise CompileError(failure + _advice(diagnostics), diagnostics)
    return result


def _advice(diagnostics: str) -> str:
    missing = re.search(r"'([^'\n]+)' file not found", diagnostics)
    if missing is None:
        return ""
    if re.match(r"cuda\w*\.h$|cu(blas|fft|rand|sparse|solver|dnn)|cub/", missing[1]):
        return "; hip2py takes HIP, so convert CUDA sources with hipify-perl first"
    if re.match(r"(hip|roc)(blas|fft|sparse|solver)|miopen/|rccl", missing[1]):
        return "; ROCm's compiled libraries are not supported"
    return f"; name the folder that holds {missing[1]} with -I"


@cache
def uses_bundled_library() -> bool:
    """Whether to use Zig's own libc++ and glibc headers, as on a machine that has no C++ headers."""
    probe = b"#if !__has_include(<vector>) || !__has_include(<features.h>)\n#error\n#endif"
    missing = subprocess.run([*driver(), "-x", "c++", "-E", "-"], input=probe, capture_output=True).returncode
    return bool(missing or os.environ.get("HIP2PY_BUNDLED_LIBRARY"))


def bundled_driver(arguments: Sequence[str], folder: str) -> list[list[str]]:
    """Run Zig's own driver in a scratch folder, and return the commands that it ran."""
    settings = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), "cache")
    settings |= dict.fromkeys(("ZIG_VERBOSE_CC", "ZIG_VERBOSE_LINK"), "1")
    command = zig(*arguments, "-target", f"{TRIPLE}.{_OLDEST_GLIBC}", "-O2", "-w")
    result = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True)
    log = os.fsdecode(result.stderr)
    if result.returncode:
        raise CompileError("cannot prepare the bundled C++ library; install g++ instead", log[-2000:])
    # Zig does not quote, and the only words that may hold spaces are paths into its own folder.
    home = str(zig_directory())
    return [
        [word.replace("\0", home) for word in line.split()] for line in log.replace(home, "\0").splitlines()
    ]


@cache
def _bundled_header_flags(language: str) -> list[str]:
    with TemporaryDirectory() as folder:
        tool, source = ("cc", "empty.c") if language == "c" else ("c++", "empty.cpp")
        Path(folder, source).touch()
        words = bundled_driver([tool, "-c", source], folder)[0]
    folders = [f"-isystem{path}" for flag, path in pairwise(words) if flag == "-isystem"]
    return [
        "-nostdinc",
        *folders,
        *(word for word in words if word.startswith("-D_")),
        "-idirafter/usr/include",
    ]


def language_of(source: Path, options: CompileOptions) -> str:
    language = options.language or LANGUAGES.get(source.suffix.lower())
    if language is None:
        advice = f"name it with one of {' '.join(LANGUAGES)}; a program's own arguments go after `--`"
        raise Hip2pyError(f"cannot tell the language of {source}; {advice}")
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
        flags += ["-std=c++17", "-fgnu-keywords"]  # Under gnu++17, hipCUB does not compile.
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
    if uses_bundled_library():
        flags += _bundled_header_flags("c" if language == "c" else "c++")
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
        status = source.stat()
        # Each side of the compilation reads the source for itself.
        if not stat.S_ISREG(status.st_mode):
            raise Hip2pyError(f"cannot read {source}: it is not an ordinary file")
        if status.st_size > MAX_SOURCE_MB << 20:
            raise Hip2pyError(
                f"{source} is over the limit of {MAX_SOURCE_MB} MiB; move its data to a file of its own"
            )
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


def search_path(language: str, options: CompileOptions) -> list[str]:
    """The folders in which headers are sought, with those that do not exist yet."""
    plain = language_flags("c++" if language == "hip" else language, options, "host")
    listing = subprocess.run([*driver(), *plain, "-E", "-v", os.devnull], capture_output=True).stderr
    return re.findall(
        r'^(?: |ignoring nonexistent directory ")(?!["(])(.+?)"?$', os.fsdecode(listing), re.MULTILINE
    )
