"""The `hip2py-cc` command."""

import sys

from hip2py import __version__
from hip2py.build import hipcc, hipcc_arguments
from hip2py.cli.exits import plain_errors
from hip2py.frontend.clang import LANGUAGES

_HELP = """\
Usage: hip2py-cc [OPTIONS] FILE...

  Compile and link as hipcc does. The result runs on the CPU.

  Examples:
    hip2py-cc -O3 prog.hip -o prog
    make CC=hip2py-cc
    cmake -B build -DCMAKE_CXX_COMPILER=hip2py-cc
    HIP2PY_OPTIONS='--check --devices 2' ./prog

Options:
  -o FILE             Where to write the result.
  -c                  Compile only, to object files.
  -shared             Make a shared library.
  --emit-static-lib   Make a static library.
  --genco             Write only the kernels, for hipModuleLoad.
  --offload-arch=GFX  The GPU to pose as: gfx10 and later have 32 lanes, others 64.
  -x LANGUAGE         Take the files that follow as hip, c++ or c.
  -fopenmp            Define _OPENMP. Regions run serially.

  Preprocessor, warning, language, -M and linker options are clang's.
"""


def main() -> None:
    arguments = sys.argv[1:]
    with plain_errors():
        if {"-h", "--help"} & set(arguments):
            print(_HELP, end="")
        elif "--version" in arguments or arguments == ["-v"]:
            print(f"hip2py-cc {__version__}\nHIP version: 7.0.0", flush=True)
            sys.exit(hipcc.ask_clang(["--version"]))
        elif any(argument.startswith(("-dump", "-print-", "--print-")) for argument in arguments):
            sys.exit(hipcc.ask_clang(arguments))
        else:
            hipcc.execute(hipcc_arguments.parse(arguments, list(LANGUAGES)))
