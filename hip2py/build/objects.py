"""One source becomes one object file, which holds its host code and its kernels' Python."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hip2py.build import inputs
from hip2py.frontend.options import CompileOptions


def object_for(
    source: Path, options: CompileOptions, before_compiling: Callable[[], object] = lambda: None
) -> tuple[bytes, str]:
    """Returns the object and the compiler's warnings."""
    options = _with_half_instructions(options)

    def build(seen: inputs.Inputs) -> tuple[bytes, str]:
        from hip2py.build import compiler

        before_compiling()
        return compiler.compile_object(source, options, seen)

    return inputs.cached("objects", [str(source), repr(options)], build)


def _with_half_instructions(options: CompileOptions) -> CompileOptions:
    """Converting halves in software can take most of a host's time. The instructions give the same bits."""
    with open("/proc/cpuinfo", "rb") as description:
        has_them = re.search(rb"\bf16c\b", description.read(4096))
    if not has_them or any(flag.startswith("-m") for flag in options.host_flags):
        return options
    # Headers that saw these macros might lay out a struct otherwise than on the device.
    return replace(options, host_flags=("-mf16c", "-U__AVX__", "-U__F16C__", *options.host_flags))
