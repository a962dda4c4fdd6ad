"""`hip2py translate`."""

from pathlib import Path

import click

from hip2py.cli.options import CompilerCommand, compile_options
from hip2py.frontend.options import CompileOptions


@click.command(cls=CompilerCommand)
@click.argument("source", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Where to write.  [default: stdout]")
@click.option("--kernels-only", is_flag=True, help="Leave the host code out.")
@compile_options
def translate(source: Path, output: Path | None, kernels_only: bool, options: CompileOptions) -> None:
    """Write a program as Python."""
    from hip2py.frontend import clang
    from hip2py.lift import lift_kernels

    text = lift_kernels(clang.device_ir(source, options), source, options).text
    if output:
        output.write_text(text, encoding="utf-8")
    else:
        click.echo(text, nl=False)
