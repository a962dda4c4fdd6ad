"""Runs clang on a source or a header, for both sides."""

import os
import re
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hip2py.build import fortran, inputs
from hip2py.build.compiler import rule_flags, seek_shadows
from hip2py.errors import Hip2pyError
from hip2py.frontend import clang
from hip2py.frontend.options import CompileOptions
from hip2py.lift.compiled import Compiled, HeaderContents
from hip2py.translate import probes

HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".hiph")


def is_header(path: Path) -> bool:
    return path.suffix.lower() in HEADER_SUFFIXES


def compile_file(path: Path, options: CompileOptions) -> Compiled:
    """From the cache, if nothing that it read has changed."""
    if fortran.is_fortran(path):
        raise Hip2pyError(f"{path} is Fortran, which is not translated; `hip2py run` can run it")
    stored = inputs.cached("ir", [str(path), repr(options)], lambda seen: _compile(path, options, seen))
    host, device, included, sought, header = stored
    host, device = (zlib.decompress(text).decode() if text else "" for text in (host, device))
    return Compiled(
        path, options, host, device, included, sought, HeaderContents(*header) if header else None
    )


def compile_files(paths: Sequence[Path], options: CompileOptions) -> list[Compiled]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda path: compile_file(path, options), paths))


def _compile(path: Path, options: CompileOptions, seen: inputs.Inputs) -> tuple[Any, ...]:
    with TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder, source, header, flags = Path(name), path, None, []
        if is_header(path):
            options = replace(options, language="hip")
            text, header = _probe(path, options)
            source, flags = (
                folder / "probe.hip",
                ["-fno-eliminate-unused-debug-types", "-include", str(path.absolute())],
            )
            source.write_text(text, encoding="utf-8")
        language = clang.language_of(source, options)

        def ir_of(side: clang.Side) -> bytes:
            rule = rule_flags(folder / f"{side}.d")
            return zlib.compress(
                clang.unoptimised_ir(source, options, side, *flags, *rule)[0].encode(),
                1,
            )

        host = pool.submit(ir_of, "host")
        device = ir_of("device") if language == "hip" else b""
        host.result()
        files = {file for rule in folder.glob("*.d") for file in seen.read_rule(rule.read_bytes())}
        files = {file for file in files if not file.startswith(name)}
        seen.read &= files
    seek_shadows(files, clang.search_path(language, options), seen)
    return (
        host.result(),
        device,
        sorted(map(os.path.abspath, files)),
        sorted(seen.sought),
        tuple(header) if header else None,
    )


def _probe(header: Path, options: CompileOptions) -> tuple[str, HeaderContents]:
    def output(*flags: str) -> str:
        return clang.compile_source(header, options, "host", *flags)[0].decode(errors="replace")

    declarations = probes.declarations_in(
        output("-fsyntax-only", "-Xclang", "-ast-dump", "-fno-color-diagnostics"), header
    )
    macros = dict(re.findall(r"^#define (\w+) (.+)", output("-E", "-dM"), re.MULTILINE))
    return probes.source_for(declarations), HeaderContents(
        [(d.name, d.line, d.parameters) for d in declarations], macros
    )
