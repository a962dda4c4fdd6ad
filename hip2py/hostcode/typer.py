"""Types what only host functions may contain: launches, exceptions and global variables."""

import ast
import ctypes
from dataclasses import dataclass, field
from typing import Any

from hip2py.errors import Hip2pyError
from hip2py.lang import host
from hip2py.lang.functions import Function
from hip2py.lang.host import HostVariable, f80
from hip2py.lang.types import CType, FunctionType, array_of, u32, u64, void
from hip2py.lower import ir
from hip2py.lower.builder import Builder
from hip2py.lower.copies import machine_type
from hip2py.lower.ir import Op, ptr
from hip2py.lower.typer import Typer, generics
from hip2py.lower.typer.statements import FunctionTyper
from hip2py.lower.typer.values import Items, Literal, Place, Static, Typed, Value, type_of

EXTENT = array_of(u32, 3)
_OWN_PRIMITIVES = (host.exception_pointer, host.alloca, host.save_stack, host.restore_stack, host.va_start)


@dataclass(eq=False)
class Handler:
    catches: Op | None  # a type_info, or null for every type; None if it only cleans up
    body: ir.Body = field(default_factory=list)


@dataclass(eq=False)
class Try(ir.Block):
    handlers: list[Handler] = field(default_factory=list)


class _ExactBuilder(Builder):
    def pure(self, name: str, ctype: CType, *args: Op, attr: Any = None) -> Op:
        """Python's floats are too short to fold f80 constants."""
        if ctype is f80:
            return self.effect(name, ctype, *args, attr=attr)
        return super().pure(name, ctype, *args, attr=attr)


class HostFunctionTyper(FunctionTyper):
    def run(self) -> None:
        self.build = _ExactBuilder(self.build.body)
        self.float_mode = ""
        super().run()

    def _Global(self, node: ast.Global) -> None:
        for name in node.names:
            variable = self.function.python.__globals__.get(name)
            if not isinstance(variable, HostVariable):
                raise Hip2pyError(f"{name} is not a host variable; declare it with host_var")
            self.names[name] = self.variable(variable)

    def _Try(self, node: ast.Try) -> None:
        if (
            node.orelse
            or (node.finalbody and node.handlers)
            or any(handler.name for handler in node.handlers)
        ):
            raise Hip2pyError(
                "a `try` takes either `finally` or `except` clauses, with no `as` and no `else`"
            )
        attempt = Try()
        self.build.body.append(attempt)
        with self.build.inside(attempt.body):
            self.statements(node.body)
        for clause in node.handlers:
            attempt.handlers.append(handler := Handler(self._caught(clause.type)))
            with self.build.inside(handler.body):
                self.statements(clause.body)
        if node.finalbody:
            if any(isinstance(part, ast.Return | ast.Break | ast.Continue) for part in ast.walk(node)):
                raise Hip2pyError("a `try` with `finally` cannot hold `return`, `break` or `continue`")
            attempt.handlers.append(handler := Handler(None))
            with self.build.inside(handler.body):
                self.statements(node.finalbody)
                self.build.effect("raise")
            self.statements(node.finalbody)

    def _caught(self, node: ast.expr | None) -> Op | None:
        if isinstance(node, ast.Call) and self.expression(node.func) == Static(host.thrown):
            described = self.expression(node.args[0]) if node.args else None
            if described is None or (isinstance(described, Place) and described.address.name == "static"):
                return described.address if described else ir.const(ptr, 0)
        elif node and self.expression(node) == Static(host.Unwinding):
            return None
        raise Hip2pyError("catch with `except thrown(type_info):`, `except thrown():` or `except Unwinding:`")

    def _Raise(self, node: ast.Raise) -> None:
        if node.exc:
            raise Hip2pyError(
                "`raise` only passes on the current exception; throw a new one with __cxa_throw"
            )
        self.build.effect("raise")

    def _call_function(self, function: Function, arguments: list[Typed]) -> Typed:
        if function not in _OWN_PRIMITIVES:
            return super()._call_function(function, arguments)
        parameters, result, _ = function.signature
        passed = map(self.coerce, arguments, parameters.values())
        return Value(self.build.effect(function.name, machine_type(result), *passed), result)

    def _Call(self, node: ast.Call) -> Typed:
        if isinstance(node.func, ast.Subscript) and isinstance(node.func.slice, ast.Tuple):
            kernel = self.operand(node.func.value)
            if not (isinstance(kernel, Static) and isinstance(kernel.object, type)):
                return self._launch(kernel, node.func.slice.elts, node)
        return super()._Call(node)

    def _launch(self, kernel: Typed, configuration: list[ast.expr], call: ast.Call) -> Typed:
        signature = type_of(kernel)
        if not isinstance(signature, FunctionType) or not 2 <= len(configuration) <= 4 or call.keywords:
            raise Hip2pyError("launch a kernel as kernel[grid, block, shared_bytes, stream](arguments)")
        if len(call.args) != len(signature.parameters):
            raise Hip2pyError(
                f"this kernel takes {len(signature.parameters)} arguments, not {len(call.args)}"
            )
        grid, block = (self._extent(self.operand(node)) for node in configuration[:2])
        options = [*map(self.operand, configuration[2:]), Literal(0), Literal(0)]
        shared_bytes, stream = self.coerce(options[0], u64), self.coerce(options[1], ptr)
        addresses = self.build.temporary(array_of(ptr, len(call.args)))
        for position, (node, ctype) in enumerate(zip(call.args, signature.parameters, strict=True)):
            copy = Place(self.build.temporary(ctype), ctype)
            self.assign(copy, self.expression(node))
            self.build.store(self.build.offset(addresses, position, ptr.size), copy.address)
        self.build.location = self.source.location(call)
        self.build.effect(
            "launch", void, self.coerce(kernel, ptr), grid, block, addresses, shared_bytes, stream
        )
        return Static(None)

    def _extent(self, given: Typed) -> Op:
        """A dim3, a number or a tuple of up to three."""
        extent = Place(self.build.temporary(EXTENT), EXTENT)
        if isinstance(given, Place) and given.type.size == EXTENT.size:
            self.assign(extent, Place(given.address, EXTENT))
        else:
            sides = given.items if isinstance(given, Items) else [given]
            self.assign(extent, Items([*sides, *[Literal(1)] * (3 - len(sides))]))
        return extent.address


class HostTyper(Typer):
    function_typer = HostFunctionTyper

    def __init__(self) -> None:
        super().__init__()
        self.functions: dict[ir.Procedure, Function] = {}
        self.externs: dict[str, Function] = {}

    def _declare(self, function: Function, bindings: generics.Bindings) -> ir.Procedure:
        procedure = super()._declare(function, bindings)
        self.functions[procedure] = function
        return procedure

    def _callee(self, function: Function, bindings: generics.Bindings) -> ir.Procedure | ir.Extern:
        if function.kind == "extern" or (not bindings and is_c_function(function)):
            self.externs[function.symbol] = function
            parameters, _, variadic = function.signature
            return ir.Extern(function.symbol, len(parameters) if variadic else None)
        return self._declare(function, bindings)


def is_c_function(function: Function) -> bool:
    """On the host, the language's maths is the C library's, so that results are those of compiled code."""
    is_built_in = function.python.__globals__.get("__name__", "").startswith("hip2py.lang")
    return is_built_in and hasattr(ctypes.CDLL("libm.so.6"), function.name)
