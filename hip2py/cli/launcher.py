"""Starts a program that hip2py-cc built. Its arguments are its own, so options come from HIP2PY_OPTIONS."""

import os
import shlex
import sys
from pathlib import Path

from hip2py.build import executable, program
from hip2py.cli.exits import plain_errors
from hip2py.errors import Hip2pyError
from hip2py.process import RunOptions


def _start(running: RunOptions) -> None:
    image, architecture = executable.read(Path(sys.argv[1]))
    program.run(image, sys.argv[1:], architecture, running)


def _options() -> list[str]:
    try:
        return shlex.split(os.environ.get("HIP2PY_OPTIONS", ""))
    except ValueError as error:
        raise Hip2pyError(f"HIP2PY_OPTIONS: {error}; quote its words as for a shell") from None


def main() -> None:
    with plain_errors():
        if words := _options():
            import click

            from hip2py.cli.run_options import run_options

            try:
                click.command(add_help_option=False)(run_options(_start))(words, standalone_mode=False)
            except click.UsageError as error:
                message = f"in HIP2PY_OPTIONS: {error.format_message()} See `hip2py run --help`."
                print(Hip2pyError(message), file=sys.stderr)
                sys.exit(error.exit_code)
        else:
            _start(RunOptions())


if __name__ == "__main__":
    main()
