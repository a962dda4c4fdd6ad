"""Finds a tree's sources and headers, how each is compiled, and the module that each becomes."""

import json
import os
import shlex
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hip2py.build import fortran, hipcc_arguments
from hip2py.errors import Hip2pyError
from hip2py.frontend import clang
from hip2py.frontend.options import CompileOptions
from hip2py.lift.tree import names
from hip2py.translate.compiling import is_header

_DATABASES = ("compile_commands.json", "build/compile_commands.json")
_PATH_FLAGS = ("-isystem", "-iquote", "-idirafter", "-include", "-imacros")


def find_files(root: Path, output: Path) -> list[Path]:
    """Hidden folders, CMake's own and the output are left out."""
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and name != "CMakeFiles" and Path(folder, name) != output
        )
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        found += [
            path
            for path in paths
            if is_header(path) or path.suffix.lower() in clang.LANGUAGES or fortran.is_fortran(path)
        ]
    return found


def module_names(root: Path, files: Iterable[Path]) -> dict[Path, str]:
    """A source keeps its stem. Where that is taken, as a header's often is, the suffix is added."""
    chosen: dict[Path, str] = {root: ""}
    taken: set[str] = set()

    def name_of(path: Path, *wishes: str) -> str:
        if path not in chosen:
            package = name_of(path.parent, path.parent.name)
            choices = [f"{package}.{names.identifier(wish.replace('.', '_'))}".lstrip(".") for wish in wishes]
            chosen[path] = next((choice for choice in choices if choice not in taken), None) or names.unique(
                choices[-1], taken
            )
            taken.add(chosen[path])
        return chosen[path]

    ordered = sorted(files, key=is_header)
    for path in ordered:
        name_of(path.parent, path.parent.name)
    return {path: name_of(path, path.stem, path.name) for path in ordered}


def options_for(root: Path, files: list[Path], given: CompileOptions) -> dict[Path, CompileOptions]:
    """Those of compile_commands.json, with the command line's added. Other files may include any of the tree's headers."""
    listed = _read_database(root, given)
    folders = {path.parent for path in files if is_header(path)}

    def guessed(path: Path) -> CompileOptions:
        nearest = sorted(
            folders | {root},
            key=lambda folder: (-len(Path(os.path.commonpath([folder, path])).parts), folder),
        )
        return replace(given, flags=(*given.flags, *(f"-idirafter{folder}" for folder in nearest)))

    return {path: listed.get(path) or guessed(path) for path in files}


def _read_database(root: Path, given: CompileOptions) -> dict[Path, CompileOptions]:
    database = next((root / name for name in _DATABASES if (root / name).is_file()), None)
    if database is None:
        return {}
    try:
        entries = json.loads(database.read_bytes())
        commands = [
            (root / e["directory"], e["file"], e.get("arguments") or shlex.split(e["command"]))
            for e in entries
        ]
        return {
            Path(os.path.abspath(folder / file)): _entry_options(folder, words[1:], given)
            for folder, file, words in commands
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise Hip2pyError(f"{database} is not a compilation database: {error}") from None


def _entry_options(folder: Path, arguments: list[str], given: CompileOptions) -> CompileOptions:
    """Only what decides a source's meaning is taken: a database must not make clang load plug-ins or write files."""
    own = hipcc_arguments.parse(arguments, tuple(clang.LANGUAGES)).options
    pairs = list(zip(own.flags, own.flags[1:], strict=False))
    macros = [flag + value for flag, value in pairs if flag in ("-D", "-U")]
    paths = [word for flag, path in pairs if flag in _PATH_FLAGS for word in (flag, str(folder / path))]
    return replace(
        given,
        include_dirs=(*given.include_dirs, *(str(folder / path) for path in own.include_dirs)),
        std=given.std or own.std,
        fast_math=given.fast_math or own.fast_math,
        openmp=given.openmp or own.openmp,
        flags=(*macros, *(f"-D{macro}" for macro in given.defines), *given.flags, *paths),
    )
