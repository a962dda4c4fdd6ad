"""Reads the kernel language: gives every expression its C type and builds the IR."""

from collections.abc import Callable

from hip2py.errors import Hip2pyError
from hip2py.lang.functions import Function
from hip2py.lang.types import CType, FloatType, NumberType, void
from hip2py.lower import ir
from hip2py.lower.copies import is_aggregate, machine_type
from hip2py.lower.typer import generics
from hip2py.lower.typer.statements import FunctionTyper

# Finds the definition of an `@extern` symbol in another translation.
Resolver = Callable[[str], object]


class Typer:
    """Types each function once for each binding of its TypeVars."""

    function_typer = FunctionTyper

    def __init__(self, resolve: Resolver = lambda symbol: None) -> None:
        self.resolve = resolve
        self._procedures: dict[object, ir.Procedure] = {}
        self._pending: list[FunctionTyper] = []

    def procedure(self, function: Function) -> ir.Procedure:
        """The function's IR, with that of all it calls."""
        procedure = self._declare(function, {})
        while self._pending:
            self._pending.pop().run()
        return procedure

    def _declare(self, function: Function, bindings: generics.Bindings) -> ir.Procedure:
        key = (function, *bindings.items())
        if key not in self._procedures:
            signature = function.signature
            parameters = [generics.substitute(ctype, bindings) for ctype in signature.parameters.values()]
            result = generics.substitute(signature.result, bindings)
            procedure = ir.Procedure(function.name, *machine_signature(parameters, result), location=None)
            self._procedures[key] = procedure
            self._pending.append(self.function_typer(function, bindings, procedure, self._callee))
        return self._procedures[key]

    def _callee(self, function: Function, bindings: generics.Bindings) -> ir.Procedure | ir.Extern:
        if function.kind != "extern":
            return self._declare(function, bindings)
        definition = self.resolve(function.symbol)
        if isinstance(definition, Function) and definition.kind == "device":
            return self._declare(definition, {})
        parameters, result, variadic = function.signature
        if any(map(is_aggregate, (*parameters.values(), result))):
            raise Hip2pyError(f"the device function {function.name} is not defined")
        # A function of floats and other numbers alone is taken to be libm's, which keeps no state.
        pure = all(isinstance(ctype, NumberType) for ctype in (*parameters.values(), result))
        pure = pure and any(isinstance(ctype, FloatType) for ctype in parameters.values())
        return ir.Extern(function.symbol, len(parameters) if variadic else None, pure)


def machine_signature(parameters: list[CType], result: CType) -> tuple[list[CType], CType]:
    passed = [ir.ptr if is_aggregate(ctype) else machine_type(ctype) for ctype in parameters]
    return ([*passed, ir.ptr], void) if is_aggregate(result) else (passed, machine_type(result))
