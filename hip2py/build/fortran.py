"""Compiles a Fortran host with the machine's gfortran."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from hip2py.build import inputs
from hip2py.errors import Hip2pyError
from hip2py.frontend.options import CompileOptions

_SUFFIXES = (".f", ".for", ".f90", ".f95", ".f03", ".f08")
_DEFINES = r"(?im)^[ \t]*module[ \t]+(\w+)[ \t\r]*(?:[!;].*)?$"
_USES = r"(?im)(?:^|;)[ \t]*(?:use\b[ \t]*(?:,[ \t]*\w+[ \t]*)?(?:::)?|submodule[ \t]*\()[ \t]*(\w+)"
_INCLUDES = r"""(?im)^[ \t]*#?[ \t]*include[ \t]*['"<]([^'">\n]+)"""


def is_fortran(source: Path) -> bool:
    return source.suffix.lower() in _SUFFIXES


def link_parts(sources: Sequence[Path], options: CompileOptions) -> list[bytes | str]:
    """Their objects, and the library that those need."""
    description = [*map(str, sources), repr(options)]
    return inputs.cached("objects", description, lambda seen: _compile(sources, options, seen))


def _compile(sources: Sequence[Path], options: CompileOptions, seen: inputs.Inputs) -> list[bytes | str]:
    from tempfile import TemporaryDirectory

    from hip2py.frontend import clang

    compiler = shutil.which("gfortran")
    if compiler is None:
        advice = "install it with `apt install gfortran` or `dnf install gcc-gfortran`"
        raise Hip2pyError(f"{sources[0]} is Fortran, and gfortran is not on the PATH; {advice}")
    seen.read.add(compiler)
    # Its own crash handler would replace the one that names the line.
    flags = ["-c", "-fPIC", "-g", "-fno-backtrace", f"-O{options.optimization}"]
    flags += [f"-D{macro}" for macro in options.defines] + [f"-U{macro}" for macro in options.undefines]
    parts: list[bytes | str] = []
    with TemporaryDirectory() as folder:
        # Module files go to the temporary folder, and are sought there first.
        flags += [f"-J{folder}", *(f"-I{path}" for path in (folder, *options.include_dirs))]
        for number, source in enumerate(_in_order(sources, options, seen)):
            code = Path(folder, f"{number}.o")
            clang.run(
                [compiler, *flags, str(source.absolute()), "-o", str(code)], f"{source} does not compile"
            )
            parts.append(code.read_bytes())
    library = clang.run([compiler, "-print-file-name=libgfortran.so"], "cannot find libgfortran").stdout
    return [*parts, os.fsdecode(library.strip())]


def _in_order(sources: Sequence[Path], options: CompileOptions, seen: inputs.Inputs) -> list[Path]:
    """Each source after those whose modules it uses."""
    from graphlib import CycleError, TopologicalSorter

    texts = {source: _with_includes(source, options, seen) for source in sources}
    homes = {name: source for source, text in texts.items() for name in re.findall(_DEFINES, text)}
    needs = {}
    for source, text in texts.items():
        used = re.findall(_USES, text)
        needs[source] = {homes[name] for name in used if name in homes} - {source}
        folders = (".", str(source.parent), *options.include_dirs)
        seen.read.update(os.path.join(folder, f"{name}.mod") for folder in folders for name in used)
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle = ", ".join(map(str, error.args[1][:-1]))
        raise Hip2pyError(f"the modules of {cycle} use each other; break the cycle") from None


def _with_includes(source: Path, options: CompileOptions, seen: inputs.Inputs) -> str:
    if not source.is_file():
        raise Hip2pyError(f"cannot read {source}; check the path")
    texts, pending, visited = [], [str(source)], set()
    while pending:
        path = os.path.normpath(pending.pop())
        seen.read.add(path)
        if path not in visited and os.path.isfile(path):
            visited.add(path)
            texts.append(Path(path).read_text("utf-8-sig", "replace"))
            folders = (os.path.dirname(path), str(source.parent), *options.include_dirs)
            pending += (
                os.path.join(folder, name) for name in re.findall(_INCLUDES, texts[-1]) for folder in folders
            )
    return "\n".join(texts).lower()
