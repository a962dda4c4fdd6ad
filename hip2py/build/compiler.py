"""Runs the host and device compilations of a source, and joins their results."""

import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from hip2py.build.inputs import Inputs
from hip2py.frontend import clang
from hip2py.frontend.options import CompileOptions
from hip2py.runtime.fatbinary import FatBinary

# Line tables and real return addresses are what let reports name the host's lines.
_HOST_FLAGS = (
    "-c -o - -fPIC -gline-tables-only -gdwarf-4 -fno-optimize-sibling-calls -DHIP2PY_COMPILED_HOST".split()
)
_FAT_BINARY_SYMBOL = re.compile(rb"(__hip_fatbin_[0-9a-f]+)\0")
_PROBED_HEADER = re.compile(rb'__has_include(?:_next)?\s*\(\s*[<"]([^>"\n]+)')
# Clang registers a unit only if it has kernels or variables. This is for one with only functions.
_REGISTRATION = """
extern const char hip2py_image[] __attribute__((visibility("hidden")));
void* __hipRegisterFatBinary(const void*);
static const struct { int magic, version; const char* image; } wrapper = {0, 1, hip2py_image};
__attribute__((constructor)) static void enrol(void) { __hipRegisterFatBinary(&wrapper); }
"""
_lifting = threading.Lock()  # Threads overlap clang's work; Python's gains nothing from them.


def compile_object(source: Path, options: CompileOptions, inputs: Inputs) -> tuple[bytes, str]:
    language = clang.language_of(source, options)
    with TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        flags = [*_HOST_FLAGS, f"-O{options.optimization}", *rule_flags(folder / "host.d")]
        host = pool.submit(clang.compile_source, source, options, "host", *flags)
        search = pool.submit(clang.search_path, language, options)
        binary, device_warnings = None, ""
        if language == "hip":
            binary, device_warnings = translate(source, options, *rule_flags(folder / "device.d"))
        code, warnings = host.result()
        files = {file for rule in folder.glob("*.d") for file in inputs.read_rule(rule.read_bytes())}
        seek_shadows(files, search.result(), inputs)
        if binary:
            code = _with_kernels(code, binary, folder)
    return code, warnings or device_warnings


def translate(source: Path, options: CompileOptions, *flags: str) -> tuple[FatBinary, str]:
    """Returns the kernels' Python and clang's warnings."""
    ir, warnings = clang.unoptimised_ir(source, options, "device", *flags)
    return lift(ir, source, options), warnings


def lift(ir: str, source: Path, options: CompileOptions) -> FatBinary:
    with _lifting:
        from hip2py.lift import lift_kernels  # Only now, so that it loads while the host side compiles.

        made = lift_kernels(ir, source, options)
    return FatBinary(str(source), options.architecture, sorted(made.defined), dict(made.undefined), made.text)


def rule_flags(path: Path) -> list[str]:
    """Clang's driver ignores -MD for device code, so these go to the compiler proper."""
    flags = ["-dependency-file", str(path), "-MT", "object", "-sys-header-deps"]
    return [word for flag in flags for word in ("-Xclang", flag)]


def seek_shadows(files: set[str], search_path: list[str], inputs: Inputs) -> None:
    """Watch every other place in which the compiler might have found each header."""
    own = [
        file
        for file in files
        if not file.startswith(("/usr/", str(clang.zig_directory()), str(clang.HEADERS)))
    ]
    folders = {*search_path, *(os.path.dirname(file) or "." for file in own)}
    prefixes = [os.path.join(folder.removeprefix("./"), "") for folder in folders]
    names = {file.removeprefix(prefix) for file in files for prefix in prefixes if file.startswith(prefix)}
    names |= {file for file in files if not os.path.isabs(file)}
    names |= {os.fsdecode(name) for file in own for name in _PROBED_HEADER.findall(Path(file).read_bytes())}
    inputs.seek(folders, names)


def _with_kernels(host: bytes, binary: FatBinary, folder: Path) -> bytes:
    wanted = _FAT_BINARY_SYMBOL.search(host)
    if not wanted and not binary.defined:
        return host
    lines = ['.pushsection .hip_fatbin, "a"', "hip2py_image:"]
    if wanted:
        lines += [f".globl {wanted[1].decode()}", f".hidden {wanted[1].decode()}", f"{wanted[1].decode()}:"]
    # Stand-ins for the device's symbols make the linker take the right members from an archive.
    lines += [f".weak {_stand_in(symbol)}; {_stand_in(symbol)}:" for symbol in binary.defined]
    lines += [f".globl {_stand_in(symbol)}" for symbol in binary.undefined]
    lines += ['.incbin "image"', ".popsection"]
    text = "".join(f'__asm__(R"({line})");\n' for line in lines) + ("" if wanted else _REGISTRATION)
    (folder / "image").write_bytes(binary.image())
    (folder / "host.o").write_bytes(host)
    failure = f"cannot store the kernels of {binary.source}"
    assemble = ["-x", "c", "-std=gnu11", "-c", "-fPIC", f"-I{folder}", "-", "-o", str(folder / "kernels.o")]
    clang.run([*clang.driver(), *assemble], failure, text.encode())
    clang.run(
        clang.zig("ld.lld", "-r", folder / "host.o", folder / "kernels.o", "-o", folder / "all.o"), failure
    )
    return (folder / "all.o").read_bytes()


def _stand_in(symbol: str) -> str:
    return f"__hip2py_device_{symbol.encode().hex()}"
