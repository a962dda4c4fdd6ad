"""Links objects and libraries into the shared object that the runtime loads."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from hip2py.build import bundled_library, fresh_heap, stubs
from hip2py.build.inputs import Inputs
from hip2py.errors import Hip2pyError, Location
from hip2py.frontend import clang
from hip2py.runtime import fatbinary, interface
from hip2py.runtime.host import ENTRY
from hip2py.target import warp_size_of


def _built_in() -> list[str]:
    """The libraries that a program may ask for, and that it gets in another way."""
    names = ["amdhip64", "hiprtc", "omp", "gomp"]
    names += ["c", "m", "dl", "rt", "pthread", "stdc++"] if clang.uses_bundled_library() else []
    return [f"-l{name}" for name in names]


def link(parts: Sequence[bytes | str], inputs: Inputs, *, program: bool = True) -> bytes:
    """A part is an object's content, or an argument for the compiler driver such as a path or -lm."""
    if program:
        parts = [*parts, fresh_heap.wrappers(), *fresh_heap.FLAGS]
    with TemporaryDirectory() as name:
        folder = Path(name)
        arguments = []
        if clang.uses_bundled_library():
            standard: list[bytes | str] = ["-nostdlib", "-Wl,--as-needed", *bundled_library.libraries()]
        else:
            standard = ["-pthread", "-ldl"]
        for number, part in enumerate(
            [*(part for part in parts if part not in _built_in()), stubs.image(), *standard]
        ):
            if isinstance(part, bytes):
                (folder / f"{number}.o").write_bytes(part)
                arguments.append(str(folder / f"{number}.o"))
            else:
                arguments.append(part)
        folders = [os.path.abspath(argument[2:]) for argument in arguments if argument.startswith("-L")]
        command = _linker_command(["-shared", *arguments, "-o", str(folder / "linked")])
        command += [f"--dependency-file={folder / 'rule'}", *(f"--rpath={path}" for path in folders)]
        if program:
            # As in an executable, its own symbols come first, and all others must exist.
            command += ["-Bsymbolic", "--no-undefined", "--undefined=main", f"--defsym={ENTRY}=main"]
        _run(command, name)
        inputs.read_rule((folder / "rule").read_bytes())
        inputs.read = {file for file in inputs.read if not file.startswith(name)}
        libraries = [argument[2:] for argument in arguments if argument.startswith("-l")]
        inputs.seek(folders, [f"lib{library}.{kind}" for library in libraries for kind in ("so", "a")])
        linked = (folder / "linked").read_bytes()
    if program:
        _check_device_side(fatbinary.find_all(linked))
    return linked


def _linker_command(arguments: list[str]) -> list[str]:
    """The driver knows the machine's start files and libraries; the wheel's own lld then links."""
    try:
        plan = clang.run(
            [*clang.driver(), "-###", "-Qunused-arguments", *arguments], "cannot link the program"
        )
    except clang.CompileError as error:
        reasons = "".join(re.findall(r"error: .*\n", error.diagnostics))
        raise clang.CompileError(f"{error.message}: check the files and options named", reasons) from None
    return clang.zig("ld.lld", *shlex.split(os.fsdecode(plan.stderr.splitlines()[-1]))[1:])


def _run(command: list[str], folder: str) -> None:
    try:
        clang.run(command, "cannot link the program")
    except clang.CompileError as error:
        text = re.sub(rf">>> +{re.escape(folder)}.*\n", "", error.diagnostics)
        if "symbol not found: main" in text:
            raise Hip2pyError("the program has no main function; name the source that defines it") from None
        missing = re.findall(r"undefined symbol: (\w+)", text)
        if unimplemented := [name for name in missing if name in interface.declarations]:
            advice = f"hip2py does not implement {', '.join(unimplemented)}"
        elif missing:
            advice = "add the source or the library that defines what is missing"
        elif "duplicate symbol" in text:
            advice = "keep one definition of each, and leave out the sources of other programs"
        elif "-fPIC" in text:
            advice = "objects from other compilers must be compiled with -fPIC"
        else:
            advice = "check its libraries and linker options"
        raise clang.CompileError(f"{error.message}: {advice}", text) from None


def _check_device_side(units: list[fatbinary.FatBinary]) -> None:
    defined = {symbol for unit in units for symbol in unit.defined}
    for unit in units:
        for symbol, (name, use) in unit.undefined.items():
            if symbol not in defined:
                message = f"device code uses `{name}`, which is not defined; add the source that defines it"
                raise Hip2pyError(message, Location(*use) if use else None)
        if warp_size_of(unit.architecture) != warp_size_of(units[0].architecture):
            sources = f"{units[0].source} and {unit.source}"
            raise Hip2pyError(
                f"{sources} were compiled for different warp sizes; give both one --offload-arch"
            )
