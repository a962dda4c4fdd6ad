"""Translates one program, and runs translations."""

import ctypes.util
import linecache
import os
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from hip2py import cache
from hip2py.build import inputs
from hip2py.errors import Hip2pyError, Location
from hip2py.frontend.options import CompileOptions
from hip2py.process import RunOptions

# The runtime and the C library stand in for these.
_BUILT_IN = ("amdhip64", "hiprtc", "omp", "gomp", "m", "c", "dl", "rt", "pthread", "stdc++")
_IN_MEMORY = "hip2py_program"


def shared_libraries(names: Sequence[str], folders: Sequence[str]) -> list[str]:
    """What -l and -L name, as the loader wants it."""
    found = []
    for name in (name for name in names if name not in _BUILT_IN):
        nearby = (
            os.path.abspath(path) for folder in folders if (path := Path(folder, f"lib{name}.so")).is_file()
        )
        library = next(nearby, None) or ctypes.util.find_library(name)
        if library is None:
            raise Hip2pyError(f"cannot find lib{name}.so; host code in Python can call only shared libraries")
        found.append(library)
    return found


def translate(
    sources: Sequence[Path], options: CompileOptions, name: str, folder: str, libraries: Sequence[str]
) -> dict[str, str]:
    """The text of each module, by its name."""

    def build(seen: inputs.Inputs) -> dict[str, str]:
        from hip2py.lift.programs import translate_program
        from hip2py.translate.compiling import compile_files

        compiled = compile_files(sources, options)
        for part in compiled:
            seen.read.update(part.included)
            seen.sought.update(part.sought)
        return translate_program(compiled, name, folder, libraries)

    return inputs.cached("translations", [*map(str, sources), repr(options), name, folder, *libraries], build)


def run_with_python_host(
    sources: Sequence[Path],
    options: CompileOptions,
    libraries: Sequence[str],
    arguments: Sequence[str],
    running: RunOptions,
) -> NoReturn:
    """`arguments` start with the program's name."""
    texts = translate(sources, options, _IN_MEMORY, os.getcwd(), libraries)
    _prepare(arguments, running, ())
    for name in texts:
        sys.modules[name] = ModuleType(name)
    sys.modules["__main__"] = sys.modules[_IN_MEMORY]
    sys.modules["__main__"].__name__ = "__main__"
    for name, text in reversed(texts.items()):
        # No such file exists, but sources are named from its folder.
        file = sys.modules[name].__file__ = os.path.abspath(f"{name}.{cache.digest(text)[:8]}.py")
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        exec(compile(text, file, "exec", dont_inherit=True), vars(sys.modules[name]))
    raise Hip2pyError("the program has no main function; name the source that defines it")


def run_translation(
    script: Path, libraries: Sequence[str], arguments: Sequence[str], running: RunOptions
) -> NoReturn:
    """A module of a translated tree is run as part of its package."""
    if not script.is_file():
        raise Hip2pyError(f"cannot read {script}; check the path")
    _prepare(arguments, running, libraries)
    top, parts = script.absolute().parent, [script.stem]
    while (top / "__init__.py").is_file():
        top, parts = top.parent, [top.name, *parts]
    sys.path.insert(0, str(top))
    try:
        if len(parts) > 1:
            runpy.run_module(".".join(parts), run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(str(script), run_name="__main__")
    except Hip2pyError:
        raise
    except Exception as error:
        raise Hip2pyError(
            f"{type(error).__name__}: {getattr(error, 'msg', error)}", _place_of(error, script)
        ) from None
    sys.exit(0)


def _place_of(error: Exception, script: Path) -> Location:
    """The line of the user's Python at which loading it failed."""
    if isinstance(error, SyntaxError):
        return Location(error.filename or str(script), error.lineno or 1, error.offset or 1)
    place, frame = Location(str(script), 1), error.__traceback__
    while frame:
        if "SOURCE_MAP" in frame.tb_frame.f_globals or frame.tb_frame.f_code.co_name == "<module>":
            place = Location(frame.tb_frame.f_code.co_filename, frame.tb_lineno)
        frame = frame.tb_next
    return place


def _prepare(arguments: Sequence[str], running: RunOptions, libraries: Sequence[str]) -> None:
    from hip2py.hostcode.start import requested

    requested.set((running, libraries))
    sys.argv[:] = arguments
