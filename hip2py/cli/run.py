"""`hip2py run`"""

from pathlib import Path

import click

from hip2py.build import program
from hip2py.cli.options import CompilerCommand, compile_options
from hip2py.cli.run_options import run_options
from hip2py.frontend.options import CompileOptions
from hip2py.runtime.process import RunOptions


@click.command(cls=CompilerCommand)
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE... [-- ARGS]")
@compile_options
@click.option("-L", "library_dirs", multiple=True, metavar="DIR", help="Also look for libraries here.")
@click.option("-l", "libraries", multiple=True, metavar="NAME", help="Link the host code with a library.")
@run_options
def run(
    sources: tuple[Path, ...],
    options: CompileOptions,
    library_dirs: tuple[str, ...],
    libraries: tuple[str, ...],
    running: RunOptions,
) -> None:
    """Build a HIP program and run it on the CPU.

    Sources are HIP, C++, C or Fortran files, objects and libraries. The program's arguments follow
    `--`. Its input, output and exit status are its own.

    \b
    Examples:
      hip2py run prog.hip
      hip2py run -I include -D N=64 main.cpp kernels.hip -- input.txt
      hip2py run --check --suppress leak:prog.hip:12 prog.hip
    """
    link_flags = [*(f"-L{folder}" for folder in library_dirs), *(f"-l{name}" for name in libraries)]
    image = program.build(sources, options, link_flags)
    arguments = [str(sources[0].with_suffix("")), *click.get_current_context().meta["program_arguments"]]
    program.run(image, arguments, options.architecture, running)
