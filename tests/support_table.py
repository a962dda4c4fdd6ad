"""Writes docs/support.md from the implementation. Run it after adding a call or a device function."""

from collections import defaultdict
from pathlib import Path

from hip2py import lang
from hip2py.lang.functions import Function
from hip2py.runtime import capi
from hip2py.runtime.interface import declarations

PAGE = Path(__file__).parent.parent / "docs" / "support.md"
TEMPLATE = """\
# Supported functions

`python tests/support_table.py` writes this page from the implementation, and a test keeps it current.

## Runtime calls

{done} of the {declared} declared calls are implemented. A program that uses one of the others fails to
link, with its name; one that uses a call that is not listed fails to compile. Every `hipName` also
links as `cudaName`. [The runtime](runtime.md) describes their behaviour and limits.

| family | implemented | not implemented |
| --- | --- | --- |
{calls}

## Device functions

These are the names in `hip2py.lang`. C++ has them under HIP's spelling, such as `__shfl_down` for
`shfl_down`. Half, bfloat16, fp8, complex, vector and cooperative-group functions are C++ in the
headers, on top of these.

| module | functions |
| --- | --- |
{functions}
"""


def listed(names):
    return " ".join(f"`{name}`" for name in names)


def page():
    families = defaultdict(lambda: ([], []))
    for name, declaration in declarations.items():
        families[declaration.family][name not in capi.implemented()].append(name)
    modules = defaultdict(list)
    for name in lang.__all__:
        if isinstance(function := getattr(lang, name), Function):
            modules[function.python.__module__.rpartition(".")[2]].append(name)
    return TEMPLATE.format(
        done=len(capi.implemented()),
        declared=len(declarations),
        calls="\n".join(
            f"| {title} | {listed(yes)} | {listed(no)} |" for title, (yes, no) in families.items()
        ),
        functions="\n".join(
            f"| {title} | {listed(sorted(names))} |" for title, names in sorted(modules.items())
        ),
    )


if __name__ == "__main__":
    PAGE.write_text(page())
