"""`hip2py translate`"""

import json
import os
import sys
from collections import Counter
from pathlib import Path

import click

from hip2py.cli.options import CompilerCommand, compile_options
from hip2py.errors import Hip2pyError
from hip2py.frontend.options import CompileOptions
from hip2py.translate import programs
from hip2py.translate.writing import write_modules


@click.command(cls=CompilerCommand)
@click.argument("sources", nargs=-1, required=True, type=Path, metavar="SOURCE...")
@click.option(
    "-o", "--output", type=Path, help="The file to write, or a tree's folder.  [default: SOURCE.py]"
)
@click.option(
    "--kernels-only", is_flag=True, help="Write only the device code; with no -o, to standard output."
)
@click.option("--lowered", is_flag=True, help="Write the numba loops that the kernels become instead.")
@click.option("--force", is_flag=True, help="Replace files that were edited, or that hip2py did not write.")
@click.option("--report", type=Path, help="For a tree: write what became of each file as JSON.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="For a tree: work on N files at once."
)
@compile_options
@click.option("-L", "library_dirs", multiple=True, metavar="DIR", help="Also look for libraries here.")
@click.option(
    "-l", "libraries", multiple=True, metavar="NAME", help="A shared library that the host code calls."
)
def translate(
    sources: tuple[Path, ...],
    output: Path | None,
    kernels_only: bool,
    lowered: bool,
    force: bool,
    report: Path | None,
    jobs: int | None,
    options: CompileOptions,
    library_dirs: tuple[str, ...],
    libraries: tuple[str, ...],
) -> None:
    """Write a HIP program, a header or a tree of them as Python.

    A program becomes two modules: its own code, and beside it what it uses of libraries. A folder
    becomes a package, with a module for each source and header.

    \b
    Examples:
      hip2py translate prog.hip -o prog.py && python prog.py
      hip2py translate prog.hip --kernels-only
      hip2py translate src/ -o out/ --report report.json
    """
    shared = programs.shared_libraries(libraries, library_dirs)
    if any(source.is_dir() for source in sources):
        if len(sources) > 1 or output is None or kernels_only or lowered:
            raise click.UsageError("a folder is translated alone and whole, into the folder that -o names")
        return _tree(sources[0], output, options, shared, force, report, jobs or os.cpu_count() or 1)
    if report or jobs:
        raise click.UsageError("--report and --jobs are for translating a folder")
    if output and any(output.resolve() == source.resolve() for source in sources):
        raise click.UsageError(f"-o {output} would replace a source")
    if kernels_only or lowered:
        if len(sources) > 1:
            raise click.UsageError("--kernels-only and --lowered take one source")
        return _kernels(sources[0], output, options, lowered, force)
    output = output or Path(f"{sources[0].stem}.py")
    if output.suffix != ".py":
        raise click.UsageError(f"a program's module needs a name that ends in .py, not {output}")
    texts = programs.translate(sources, options, output.stem, os.path.abspath(output.parent), shared)
    write_modules({output.with_name(f"{name}.py"): text for name, text in texts.items()}, force)


def _kernels(source: Path, output: Path | None, options: CompileOptions, lowered: bool, force: bool) -> None:
    from hip2py.frontend import clang
    from hip2py.lift import lift_kernels

    if clang.language_of(source, options) != "hip":
        raise Hip2pyError(f"{source} is C, which has no kernels")
    folder = os.path.abspath(output.parent if output else ".")
    text = lift_kernels(clang.device_ir(source, options), source, options, None if lowered else folder).text
    if lowered:
        from hip2py.engine.module import DeviceModule
        from hip2py.lower.listing import lowered_source

        text = lowered_source(DeviceModule.from_source(text, str(source)).namespace, options.warp_size)
    if output:
        write_modules({output: text}, force)
    else:
        click.echo(text, nl=False)


def _tree(
    root: Path,
    output: Path,
    options: CompileOptions,
    libraries: list[str],
    force: bool,
    report: Path | None,
    jobs: int,
) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from hip2py.translate.tree import Tree

    tree, console = Tree(root, output, options, libraries, force), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Translating", total=2 * len(tree.files))
        outcomes = tree.translate(jobs, lambda: progress.advance(task))
    counts = Counter(outcome.status for outcome in outcomes)
    for outcome in outcomes:
        if outcome.error:
            click.echo(
                f"{outcome.file.relative_to(tree.root)} was not translated:\n{outcome.error}", err=True
            )
    totals = {status: counts[status] for status in ("written", "unchanged", "failed")}
    click.echo(
        f"{len(outcomes)} files: " + ", ".join(f"{count} {status}" for status, count in totals.items()),
        err=True,
    )
    if report:
        rows = [
            outcome._asdict() | {"file": str(outcome.file.relative_to(tree.root))} for outcome in outcomes
        ]
        try:
            report.write_text(json.dumps({**totals, "files": rows}, indent=1) + "\n")
        except OSError as error:
            raise Hip2pyError(f"cannot write {report}: {error.strerror}") from None
    sys.exit(bool(counts["failed"]))
