"""`hip2py run`"""

from collections.abc import Sequence
from pathlib import Path

import click

from hip2py.build import program
from hip2py.cli.options import CompilerCommand, compile_options
from hip2py.cli.run_options import run_options
from hip2py.errors import Hip2pyError
from hip2py.frontend.options import CompileOptions
from hip2py.process import RunOptions
from hip2py.progress import while_slow

_ARGUMENTS_ADVICE = "the program's own arguments go after `--`"


class _RunCommand(CompilerCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            advice = f"hip2py-cc takes all of a compiler's options, and {_ARGUMENTS_ADVICE}."
            raise click.UsageError(f"{error.format_message()}\n{advice}", ctx) from None


def _require_files(sources: Sequence[Path]) -> None:
    for source in sources:
        if source.is_dir():
            raise Hip2pyError(
                f"cannot read {source}: it is a folder; name its sources, as in {source / '*.hip'}"
            )
        if not source.exists():
            advice = "check the path" if source == sources[0] else f"check the path; {_ARGUMENTS_ADVICE}"
            raise Hip2pyError(f"cannot read {source}; {advice}")


@click.command(cls=_RunCommand)
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE... [-- ARGS]")
@compile_options
@click.option("-L", "library_dirs", multiple=True, metavar="DIR", help="Also look for libraries here.")
@click.option("-l", "libraries", multiple=True, metavar="NAME", help="Link the host code with a library.")
@click.option(
    "--host",
    type=click.Choice(["native", "python"]),
    default="native",
    help="Run host code as clang compiles it, or as translated.",
)
@run_options
def run(
    sources: tuple[Path, ...],
    options: CompileOptions,
    library_dirs: tuple[str, ...],
    libraries: tuple[str, ...],
    host: str,
    running: RunOptions,
) -> None:
    """Build a HIP program and run it on the CPU.

    Sources are HIP, C++, C or Fortran files, objects and libraries, or one translation. The program's
    arguments follow `--`. Its input, output and exit status are its own.

    \b
    Examples:
      hip2py run prog.hip
      hip2py run -I include -D N=64 main.cpp kernels.hip -- input.txt
      hip2py run --check --suppress leak:prog.hip:12 prog.hip
    """
    _require_files(sources)
    arguments = [str(sources[0].with_suffix("")), *click.get_current_context().meta["program_arguments"]]
    is_translation = any(source.suffix == ".py" for source in sources)
    if host == "native" and not is_translation:
        link_flags = [*(f"-L{folder}" for folder in library_dirs), *(f"-l{name}" for name in libraries)]
        with while_slow(f"compiling {sources[0].name}"):
            image = program.build(sources, options, link_flags)
        program.run(image, arguments, options.architecture, running)

    from hip2py.translate import programs

    shared = programs.shared_libraries(libraries, library_dirs)
    if not is_translation:
        programs.run_with_python_host(sources, options, shared, arguments, running)
    if len(sources) > 1 or options != CompileOptions(warp_size=options.warp_size):
        raise click.UsageError(
            "a translation runs alone, as it was compiled; drop other sources and compiler options"
        )
    programs.run_translation(sources[0], shared, arguments, running)
