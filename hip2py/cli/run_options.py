"""The options that say how a program is run, for `hip2py run` and for what hip2py-cc builds."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hip2py.cli.options import with_options
from hip2py.process import RunOptions, Suppression

_KINDS = """out-of-bounds use-after-free invalid-free host-access invalid-pointer race barrier-divergence
    uninitialized invalid-launch leak assert trap deadlock stack-overflow *""".split()


def _suppressions(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    rules = []
    for text in texts:
        parts = re.fullmatch(r"([^:]*)(?::(.+?)(?::([0-9]+))?)?", text)
        if not parts or parts[1] not in _KINDS:
            raise click.BadParameter(f"{text!r} must be KIND[:FILE[:LINE]], with one of: {', '.join(_KINDS)}")
        rules.append(Suppression(parts[1], parts[2] or "*", int(parts[3]) if parts[3] else None))
    return tuple(rules)


def _position(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...]:
    if text and not re.fullmatch(r"[0-9]+(,[0-9]+){0,2}", text):
        raise click.BadParameter(f"{text!r} must be X, X,Y or X,Y,Z")
    if text and not context.params["debug"]:
        raise click.BadParameter("it needs --debug KERNEL")
    return (*map(int, (text or "0").split(",")), 0, 0)[:3]


def _report_file(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """If the file's name is forgotten, the option takes the first source instead."""
    if path and path.is_file():
        with path.open("rb") as earlier:
            if earlier.read(1) not in (b"", b"{"):
                raise click.BadParameter(
                    f"{path} exists and is not JSON; name another file, such as out.json"
                )
    return path


_FILE = click.Path(dir_okay=False, path_type=Path)
_OPTIONS = [
    click.option("--device", type=click.Choice(["cpu", "cuda"]), help="Where kernels run.  [default: cpu]"),
    click.option("--devices", type=click.IntRange(1, 64), default=1, metavar="N", help="Emulate N devices."),
    click.option("--workers", type=click.IntRange(1), metavar="N", help="Run kernels on N threads."),
    click.option("--check", is_flag=True, help="Also find races, leaks and other bugs, and fail on any."),
    click.option(
        "--check-report", type=_FILE, callback=_report_file, help="Check, and write the findings as SARIF."
    ),
    click.option(
        "--suppress",
        multiple=True,
        metavar="KIND[:FILE[:LINE]]",
        callback=_suppressions,
        help="Ignore findings of a kind, or * for all, in a place.",
    ),
    click.option(
        "--trace",
        type=_FILE,
        callback=_report_file,
        help="Record every call, kernel and copy as Chrome trace JSON.",
    ),
    click.option("--stats", is_flag=True, help="Print calls and time by kernel and by API call."),
    click.option("--debug", metavar="KERNEL", is_eager=True, help="Stop in pdb at the start of a kernel."),
    click.option(
        "--block", metavar="X[,Y[,Z]]", callback=_position, help="The block to debug.  [default: 0]"
    ),
    click.option("--thread", metavar="X[,Y[,Z]]", callback=_position, help="Its thread.  [default: 0]"),
]


def run_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a command the parameter `running`."""

    @wraps(command)
    def gathered(**values: Any) -> Any:
        return command(running=RunOptions(*map(values.pop, RunOptions._fields)), **values)

    return with_options(gathered, _OPTIONS)
