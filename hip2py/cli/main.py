"""The `hip2py` command."""

from importlib import import_module
from typing import Any

import click

from hip2py import __version__
from hip2py.cli.exits import plain_errors

_COMMANDS = ("run", "translate", "info", "cache")


class _LazyGroup(click.Group):
    """Each command lives in the module of its name, which loads only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _COMMANDS and not args[0].startswith("-"):
            ctx.fail(f"{args[0]!r} is not a command. Start with one of: {', '.join(_COMMANDS)}.")
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"hip2py.cli.{cmd_name}"), cmd_name) if cmd_name in _COMMANDS else None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hip2py", message="%(prog)s %(version)s")
def hip2py() -> None:
    """Run HIP C++ programs on a CPU, and translate them to readable Python.

    \b
    Examples:
      hip2py run prog.hip -- 1024           run a program, with its argument
      hip2py run --check prog.hip           also look for races and memory bugs
      hip2py translate prog.hip -o prog.py  write it as Python
      make CXX=hip2py-cc                    build a project in place of hipcc
    """


def main() -> None:
    with plain_errors():
        hip2py()
