"""One source becomes one object file, which holds its host code and its kernels' Python."""

from pathlib import Path

from hip2py.build import inputs
from hip2py.frontend.options import CompileOptions


def object_for(source: Path, options: CompileOptions) -> tuple[bytes, str]:
    """Returns the object and the compiler's warnings."""

    def build(seen: inputs.Inputs) -> tuple[bytes, str]:
        from hip2py.build import compiler

        return compiler.compile_object(source, options, seen)

    return inputs.cached("objects", [str(source), repr(options)], build)
