"""Run HIP C++ programs on a CPU, translate them to readable Python, and call their kernels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hip2py.check.report import KernelFault
    from hip2py.errors import Hip2pyError
    from hip2py.interface.card import on_card as on_card
    from hip2py.interface.dtypes import dtype
    from hip2py.interface.loading import Module, load

__version__ = "0.1.0"
__all__ = ["Hip2pyError", "KernelFault", "Module", "dtype", "load"]

# Imported on first use, so that the command line does not wait for NumPy.
_HOMES = {
    "Hip2pyError": "errors",
    "KernelFault": "check.report",
    "Module": "interface.loading",
    "load": "interface.loading",
    "dtype": "interface.dtypes",
    "on_card": "interface.card",
    "_launcher": "interface.launching",
    "load_ipython_extension": "interface.magic",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hip2py' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"hip2py.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
