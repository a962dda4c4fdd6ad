"""Builds a whole program from its sources, and runs it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import NoReturn

from hip2py import process
from hip2py.build import fortran, inputs, stubs
from hip2py.build.objects import object_for
from hip2py.engine.settings import chosen_device, settings
from hip2py.frontend.options import CompileOptions
from hip2py.runtime import host

LINKER_INPUTS = (".o", ".a", ".so")


def build(sources: Sequence[Path], options: CompileOptions, link_flags: Sequence[str] = ()) -> bytes:
    with _loading_numba() as start_loading:

        def part(source: Path) -> bytes | str:
            if source.suffix in LINKER_INPUTS:
                return str(source.absolute())
            return object_for(source, options, start_loading)[0]

        parts = _map_in_parallel(part, [source for source in sources if not fortran.is_fortran(source)])
        if in_fortran := list(filter(fortran.is_fortran, sources)):
            parts += fortran.link_parts(in_fortran, options)
        parts += link_flags

        def link(seen: inputs.Inputs) -> bytes:
            from hip2py.build import linker

            return linker.link(parts, seen)

        return inputs.cached("programs", parts, link)


@contextmanager
def _loading_numba() -> Iterator[Callable[[], None]]:
    """New sources mean new kernels, so numba can load while this process waits for clang and the linker."""
    loaders: list[Thread] = []

    def start() -> None:
        if not loaders:
            loaders.append(loader := Thread(target=import_module, args=["numba"]))
            loader.start()

    try:
        yield start
    finally:
        for loader in loaders:
            loader.join()


def _map_in_parallel(work: Callable[[Path], bytes | str], sources: list[Path]) -> list[bytes | str]:
    if len(sources) < 2:
        return list(map(work, sources))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(settings.workers) as pool:
        return list(pool.map(work, sources))


def run(image: bytes, arguments: Sequence[str], architecture: str, options: process.RunOptions) -> NoReturn:
    # For the debugger and the card, loading a kernel has effects that must wait for its launch.
    preload = not options.debug and chosen_device(options.device) == "cpu"
    process.run(lambda: host.call_main(stubs.image(), image, arguments, preload), options, architecture)
