"""Starts a program that hip2py-cc built. Its arguments are its own, so options come from HIP2PY_OPTIONS."""

import os
import shlex
import sys
from pathlib import Path

from hip2py.build import executable, program
from hip2py.cli.exits import plain_errors
from hip2py.process import RunOptions


def _start(running: RunOptions) -> None:
    image, architecture = executable.read(Path(sys.argv[1]))
    program.run(image, sys.argv[1:], architecture, running)


def main() -> None:
    with plain_errors():
        if words := shlex.split(os.environ.get("HIP2PY_OPTIONS", "")):
            import click

            from hip2py.cli.run_options import run_options

            click.command()(run_options(_start))(words, prog_name="HIP2PY_OPTIONS")
        else:
            _start(RunOptions())


if __name__ == "__main__":
    main()
