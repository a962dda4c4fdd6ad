"""The decorators that mark Python functions as kernels, device functions and declarations."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from types import FunctionType as PythonFunction
from typing import Any, Literal, NamedTuple

import hip2py
from hip2py.errors import Hip2pyError, Location
from hip2py.lang.records import evaluate_annotation
from hip2py.lang.types import CType, as_ctype, pointer_to, round_up, void

Kind = Literal["kernel", "device", "extern", "primitive", "host"]
_CO_VARARGS = 4


class Signature(NamedTuple):
    parameters: dict[str, CType]
    result: CType
    variadic: bool


class ArgumentLayout(NamedTuple):
    """How a launch packs a kernel's arguments: as the fields of a C struct."""

    offsets: list[int]
    size: int


class Function:
    def __init__(
        self,
        python: PythonFunction,
        kind: Kind,
        *,
        symbol: str | None = None,
        launch_bounds: int | None = None,
        contract: bool = True,
        fast_math: bool = False,
    ) -> None:
        self.python = python
        self.kind = kind
        self.name = python.__name__
        self.symbol = symbol or self.name
        self.launch_bounds = launch_bounds
        self.contract = contract
        self.fast_math = fast_math
        self.owner: type | None = None
        self.overloads = ""  # the special method that it stands for, if its name is another
        self.__doc__ = python.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner = owner

    def __repr__(self) -> str:
        return f"<{self.kind} {self.python.__qualname__}>"

    @property
    def location(self) -> Location:
        return Location(self.python.__code__.co_filename, self.python.__code__.co_firstlineno)

    @cached_property
    def signature(self) -> Signature:
        code = self.python.__code__
        try:
            parameters = {name: self._parameter_type(name) for name in code.co_varnames[: code.co_argcount]}
            result = evaluate_annotation(self.python.__annotations__.get("return"), self.python.__globals__)
        except Hip2pyError as error:
            raise Hip2pyError(error.message, self.location) from None
        if self.kind == "kernel" and result is not void:
            raise Hip2pyError(f"the kernel {self.name} cannot return a value", self.location)
        return Signature(parameters, result, bool(code.co_flags & _CO_VARARGS))

    @cached_property
    def argument_layout(self) -> ArgumentLayout:
        offsets, end = [], 0
        for ctype in self.signature.parameters.values():
            offsets.append(round_up(end, ctype.align))
            end = offsets[-1] + ctype.size
        return ArgumentLayout(offsets, end)

    def _parameter_type(self, name: str) -> CType:
        if name in self.python.__annotations__:
            return evaluate_annotation(self.python.__annotations__[name], self.python.__globals__)
        if name == "self" and self.owner:
            return pointer_to(as_ctype(self.owner))
        raise Hip2pyError(f"the parameter {name} of {self.name} needs a type, as in `{name}: i32`")

    @cached_property
    def _launcher(self) -> Any:
        """The language knows nothing of how kernels run; the package finds that on first use."""
        return hip2py._launcher(self)

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        """`kernel[grid, block](...)` launches it from Python."""
        launch: Callable[..., None] = self._launcher[configuration]
        return launch

    def __call__(self, *arguments: object) -> Any:
        if self.kind == "kernel":
            raise TypeError(f"launch the kernel as {self.name}[grid, block](...)")
        raise TypeError(f"{self.name} can be called only from a kernel")


def _decorator(kind: Kind, python: Any, **options: Any) -> Any:
    if python is None:
        return lambda decorated: Function(decorated, kind, **options)
    return Function(python, kind, **options)


def kernel(
    python: Callable[..., None] | None = None,
    *,
    launch_bounds: int | None = None,
    contract: bool = True,
    fast_math: bool = False,
) -> Any:
    """A function that the host launches over a grid: C++'s `__global__`."""
    return _decorator("kernel", python, launch_bounds=launch_bounds, contract=contract, fast_math=fast_math)


def device(
    python: Callable[..., Any] | None = None, *, contract: bool = True, fast_math: bool = False
) -> Any:
    """A function that kernels call: C++'s `__device__`."""
    return _decorator("device", python, contract=contract, fast_math=fast_math)


def extern(symbol: Callable[..., Any] | str) -> Any:
    """Declare a function that another translation, or else the C library, defines."""
    if isinstance(symbol, str):
        return _decorator("extern", None, symbol=symbol)
    return _decorator("extern", symbol)


def instance(generic: Function, ctype: CType, symbol: str | None = None) -> Function:
    """The same text with `T` fixed, so that arguments convert to that type.

    Its annotations must be strings, and both arms of each `if` must be right for the type.
    """
    original = generic.python
    python = PythonFunction(
        original.__code__, original.__globals__ | {"T": ctype}, None, original.__defaults__
    )
    python.__annotations__ = original.__annotations__
    python.__qualname__ = f"{original.__qualname__}[{ctype}]"
    return Function(
        python, generic.kind, symbol=symbol, contract=generic.contract, fast_math=generic.fast_math
    )


def primitive(python: Callable[..., Any]) -> Any:
    """Declare an operation that the lowering implements."""
    return _decorator("primitive", python)
