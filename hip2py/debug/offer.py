"""Lets the engine hand kernels to the debugger, which loads only when it is given one."""

from collections.abc import Callable

from hip2py.engine.module import Kernel
from hip2py.engine.variant import Variant
from hip2py.lower.abi import Options


def offer_debugger() -> None:
    Kernel.with_probes = _with_probes


def _with_probes(kernel: Kernel, options: Options, for_huge: Callable[[], Variant]) -> Variant:
    from hip2py.debug.session import ProbedVariant

    return ProbedVariant(kernel, options, for_huge)
