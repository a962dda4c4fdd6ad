"""What host code adds to the kernel language. docs/host-language.md says what each name does."""

from __future__ import annotations

import math
import os
import sys
from importlib import import_module
from importlib.util import find_spec, resolve_name
from types import ModuleType
from typing import Any

from hip2py.lang.functions import Function, primitive
from hip2py.lang.types import FloatType, Ptr, u64, void
from hip2py.lang.variables import Variable

__all__ = """
    Unwinding alloca c_var exception_pointer f80 host host_var link restore_stack save_stack thrown va_start
""".split()

_EXPONENT_BIAS = 16383
_NOT_FINITE = 0x7FFF


class ExtendedFloatType(FloatType):
    """x86's long double. A Python number holds only as many of its digits as an f64 does."""

    @property
    def size(self) -> int:
        return 16

    def convert(self, value: float) -> float:
        return float(value)

    def pack(self, value: float) -> bytes:
        fraction, exponent = math.frexp(abs(value))
        if not math.isfinite(value):
            digits, exponent = (3 if value != value else 2) << 62, _NOT_FINITE
        else:
            digits, exponent = int(fraction * 2**64), exponent - 1 + _EXPONENT_BIAS if value else 0
        return (digits | exponent << 64 | (math.copysign(1, value) < 0) << 79).to_bytes(16, "little")

    def unpack(self, data: bytes) -> float:
        return sum(self.split(data))

    def split(self, data: bytes) -> list[float]:
        """One or two Python floats whose exact sum is the number, unless it is beyond their range."""
        bits = int.from_bytes(data[:10], "little")
        digits, exponent, sign = bits % 2**64, bits >> 64 & _NOT_FINITE, -1.0 if bits >> 79 else 1.0
        if exponent == _NOT_FINITE or exponent > _EXPONENT_BIAS + 1023:
            return [math.nan if exponent == _NOT_FINITE and digits % 2**63 else sign * math.inf]
        high, low = (
            sign * math.ldexp(part, exponent - _EXPONENT_BIAS - 63)
            for part in (digits & -2048, digits & 2047)
        )
        return [high, low] if low else [high]


f80 = ExtendedFloatType("f80", 80, 64, "d")


class HostFunction(Function):
    noexcept = False


def host(python: Any = None, *, noexcept: bool = False) -> Any:
    """A function that runs on the CPU as one thread. An exception that leaves a `noexcept` one ends the program."""

    def decorate(decorated: Any) -> HostFunction:
        function = HostFunction(decorated, "host", contract=False)
        function.noexcept = noexcept
        return function

    return decorate if python is None else decorate(python)


class HostVariable(Variable):
    """Its name stands for the object itself, even if that is not an array."""

    thread_local = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__("host", *arguments)
        self.namespace = sys._getframe(2).f_globals
        self.is_array = True


def host_var(
    element: object, *shape: int, init: object = None, align: int | None = None, thread_local: bool = False
) -> Any:
    variable = HostVariable(element, shape, align, init)
    variable.thread_local = thread_local
    return variable


def c_var(symbol: str, element: object, *shape: int, thread_local: bool = False) -> Any:
    """Declare a variable of a C or C++ library."""
    variable = HostVariable(element, shape, None, None, symbol)
    variable.thread_local = thread_local
    return variable


class Unwinding(Exception):
    """`except Unwinding:` runs while any C++ exception passes by, and must end in `raise`."""


def thrown(type_info: object = None) -> type[Exception]:
    """`except thrown(type_info):` catches C++ exceptions of that type, and `except thrown():` all."""
    return Exception


@primitive
def exception_pointer() -> Ptr[void]: ...  # type: ignore[type-arg, valid-type, empty-body]


@primitive
def alloca(size: u64) -> Ptr[void]: ...  # type: ignore[type-arg, valid-type, empty-body]


@primitive
def save_stack() -> Ptr[void]: ...  # type: ignore[type-arg, valid-type, empty-body]


@primitive
def restore_stack(saved: Ptr[void]) -> None: ...  # type: ignore[type-arg, valid-type]


@primitive
def va_start(arguments: Ptr[void]) -> None: ...  # type: ignore[type-arg, valid-type]


# The names that modules are waiting for: who waits, for which module, and for what.
_unbound: list[tuple[dict[str, Any], ModuleType, str]] = []


def link(namespace: dict[str, Any], imports: dict[str, str] | None = None) -> None:
    """Ends each module that is in a cycle of imports, and binds the names that are defined by now.

    `imports` gives, for each module that imports this one, the names that this one needs from it.
    """
    script = sys.modules["__main__"]
    for name, wanted in (imports or {}).items():
        absolute = resolve_name(name, namespace["__package__"])
        spec = find_spec(absolute) if absolute not in sys.modules else None
        # The program that is running must not be loaded again under its own name.
        is_running = spec and spec.origin == os.path.abspath(getattr(script, "__file__", ""))
        module = script if is_running else import_module(absolute)
        _unbound.extend((namespace, module, word) for word in wanted.split())
    for waiting, module, word in _unbound:
        if hasattr(module, word):
            waiting[word] = getattr(module, word)
    _unbound[:] = [entry for entry in _unbound if not hasattr(*entry[1:])]
