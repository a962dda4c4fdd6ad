"""The `%%hip` cell of IPython and Jupyter."""

import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hip2py.errors import Hip2pyError
from hip2py.interface.loading import load


def load_ipython_extension(shell: Any) -> None:
    from IPython.core.error import UsageError

    def hip(line: str, cell: str) -> None:
        """`%%hip` makes the cell's kernels, structs and variables Python names; `%%hip NAME` gives them as
        one module. Either may start with `--check`, to look for races. `%%hip --run [OPTIONS]` runs the cell
        as a program, with the options of `hip2py run`."""
        words = shlex.split(line)
        if words[:1] == ["--run"]:
            return _run(cell, words[1:])
        if check := words[:1] == ["--check"]:
            del words[0]
        if len(words) > 1 or not all(map(str.isidentifier, words)):
            raise UsageError("write %%hip [--check] [NAME] or %%hip --run [OPTIONS]")
        try:
            # The first line stands for `%%hip`, so that line numbers are the cell's.
            module = load(f"\n{cell}", check=check)
        except Hip2pyError as error:
            raise UsageError(str(error)) from None
        shell.push({words[0]: module} if words else {name: getattr(module, name) for name in dir(module)})

    shell.register_magic_function(hip, "cell")


def _run(cell: str, options: list[str]) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "cell.hip")
        path.write_text(f"\n{cell}", "utf-8")
        # -P keeps the notebook's folder, and whatever Python files it holds, off the import path.
        command = [sys.executable, "-P", "-m", "hip2py", "run", str(path), "-I.", *options]
        result = subprocess.run(
            command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL
        )
    sys.stdout.write(result.stdout)
    sys.stderr.write(result.stderr.replace(f"{folder}/", ""))
    if result.returncode:
        print(f"exit status {result.returncode}", file=sys.stderr)
