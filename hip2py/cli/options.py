"""The options that say how sources are compiled, for every command that compiles."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from hip2py.build.architectures import architecture_named
from hip2py.engine.settings import chosen_device
from hip2py.errors import Hip2pyError
from hip2py.frontend.options import CompileOptions
from hip2py.target import warp_size_of

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class CompilerCommand(click.Command):
    """Keeps the order of -D and -U, and sets aside whatever follows `--`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        args, ctx.meta["program_arguments"] = args[:split], args[split + 1 :]
        ctx.meta["order"] = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)


def with_options(command: Callable[..., Any], options: Sequence[Decorator]) -> Callable[..., Any]:
    for option in reversed(options):
        command = option(command)
    return command


def _architecture(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and architecture_named(name)
    except Hip2pyError as error:
        raise click.BadParameter(error.message) from None


_OPTIONS = [
    click.option("-I", "include_dirs", multiple=True, metavar="DIR", help="Also look for headers here."),
    click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro."),
    click.option("-U", "undefines", multiple=True, metavar="NAME", help="Undefine a macro."),
    click.option("-std", "--std", "std", metavar="NAME", help="The language standard.  [default: c++17]"),
    click.option("-O", "optimization", type=click.Choice("0123sgz"), default="2", help="Optimise host code."),
    click.option("-ffast-math", "fast_math", is_flag=True, help="Allow inexact floating-point rewrites."),
    click.option("-fopenmp", "openmp", is_flag=True, help="Define _OPENMP. Regions run serially."),
    click.option("--warp-size", type=click.Choice([32, 64]), help="Lanes in a wavefront.  [default: 64]"),
    click.option(
        "--offload-arch",
        metavar="GFX",
        callback=_architecture,
        help="The GPU to pose as, which sets the warp size.",
    ),
]
_NAMES = (
    "include_dirs",
    "defines",
    "undefines",
    "std",
    "optimization",
    "fast_math",
    "openmp",
    "offload_arch",
)


def compile_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a CompilerCommand the parameter `options`."""

    @wraps(command)
    def gathered(warp_size: int | None, **values: Any) -> Any:
        chosen = {name: values.pop(name) for name in _NAMES}
        implied = chosen["offload_arch"] and warp_size_of(chosen["offload_arch"])
        if warp_size and implied and warp_size != implied:
            raise click.UsageError(f"{chosen['offload_arch']} has a warp size of {implied}; drop --warp-size")
        chosen["undefines"] = _left_undefined(chosen["defines"], chosen["undefines"])
        usual = 32 if chosen_device(values.get("device")) == "cuda" else 64
        return command(options=CompileOptions(**chosen, warp_size=warp_size or implied or usual), **values)

    return with_options(gathered, _OPTIONS)


def _left_undefined(defines: Sequence[str], undefines: Sequence[str]) -> tuple[str, ...]:
    """Of a -D and a -U for one macro, the later wins."""
    given = {"defines": iter(defines), "undefines": iter(undefines)}
    order = [name for name in click.get_current_context().meta["order"] if name in given]
    last = {next(given[name]).partition("=")[0]: name for name in order}
    return tuple(macro for macro, name in last.items() if name == "undefines")
