"""Carries out a hipcc command line."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hip2py.build import compiler, executable, linker
from hip2py.build.hipcc_arguments import Command, Source
from hip2py.build.inputs import Inputs
from hip2py.build.objects import object_for
from hip2py.errors import Hip2pyError
from hip2py.frontend import clang
from hip2py.frontend.options import CompileOptions
from hip2py.runtime import fatbinary


def execute(command: Command) -> None:
    if not any(
        isinstance(item, Source) or item.startswith("-l") or not item.startswith("-")
        for item in command.inputs
    ):
        raise Hip2pyError("no input files; see `hip2py-cc --help`")
    if command.mode in ("object", "kernels") and command.output and len(command.sources) > 1:
        raise Hip2pyError("-o names one file, but there are several sources; compile them one at a time")
    if command.output:
        _require_usable(command.output, command)
    match command.mode:
        case "clang":
            for source in command.sources:
                _leave_to_clang(command, source)
        case "object":
            for source in command.sources:
                target = command.output or Path(source.path.stem + ".o")
                target.write_bytes(_compile(command, source, target))
        case "kernels":
            for source in command.sources:
                binary, warnings = compiler.translate(source.path, _options_for(command, source))
                sys.stderr.write(warnings)
                (command.output or Path(source.path.stem + ".co")).write_bytes(binary.image())
        case "archive" | "library" | "program":
            _combine(command, command.output or Path("a.out"))
        case _:
            raise NotImplementedError(command.mode)


def _require_usable(output: Path, command: Command) -> None:
    if output.is_dir():
        raise Hip2pyError(f"-o names the folder {output}; name a file")
    if not output.parent.is_dir():
        raise Hip2pyError(f"cannot write {output}; make the folder {output.parent} first")
    given = (item.path if isinstance(item, Source) else item for item in command.inputs)
    if output.is_file() and any(os.path.isfile(path) and output.samefile(path) for path in given):
        raise Hip2pyError(f"the output would replace the input {output}; give -o another name")


def _options_for(command: Command, source: Source) -> CompileOptions:
    return replace(command.options, language=source.language)


def _leave_to_clang(command: Command, source: Source) -> None:
    flags = [
        *command.clang_flags,
        *command.rule_flags,
        *(["-o", str(command.output)] if command.output else []),
    ]
    output, warnings = clang.compile_source(source.path, _options_for(command, source), "host", *flags)
    sys.stderr.write(warnings)
    sys.stdout.buffer.write(output)


def _compile(command: Command, source: Source, target: Path) -> bytes:
    options = _options_for(command, source)
    code, warnings = object_for(source.path, options)
    sys.stderr.write(warnings)
    if {"-MD", "-MMD"} & set(command.rule_flags):
        flags = [{"-MD": "-M", "-MMD": "-MM"}.get(flag, flag) for flag in command.rule_flags]
        flags += [] if "-MF" in flags else ["-MF", str(target.with_suffix(".d"))]
        flags += [] if {"-MT", "-MQ"} & set(flags) else ["-MQ", str(target)]
        clang.compile_source(source.path, options, "host", *flags)
    return code


def _combine(command: Command, target: Path) -> None:
    # The program is loaded from memory, where $ORIGIN means nothing.
    origin = str(target.absolute().parent) if command.mode == "program" else "$ORIGIN"
    parts = [
        _compile(command, item, target) if isinstance(item, Source) else item.replace("$ORIGIN", origin)
        for item in command.inputs
    ]
    if command.mode == "archive":
        _archive([part for part in parts if isinstance(part, bytes) or not part.startswith("-")], target)
        return
    image = linker.link(parts, Inputs(), program=command.mode == "program")
    if command.mode == "library":
        target.write_bytes(image)
    else:
        units = fatbinary.find_all(image)
        executable.write(target, image, units[0].architecture if units else command.options.architecture)


def _archive(members: list[bytes | str], target: Path) -> None:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.o") for number in range(len(members))]
        for path, member in zip(paths, members, strict=True):
            path.write_bytes(member if isinstance(member, bytes) else Path(member).read_bytes())
        archive = Path(folder, "archive.a")
        clang.run(clang.zig("ar", "rcsD", archive, *paths), f"cannot make {target}")
        target.write_bytes(archive.read_bytes())


def ask_clang(arguments: list[str]) -> int:
    """For the questions that build systems put to a compiler, such as -dumpmachine."""
    return subprocess.run([*clang.driver(), *arguments], stdin=subprocess.DEVNULL).returncode
