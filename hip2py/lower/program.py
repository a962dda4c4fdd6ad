"""The procedures that a function reaches, and which of them stay separate instead of being inlined."""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from hip2py.lang.functions import Function
from hip2py.lang.types import CType, FloatType, TypeParameter, void
from hip2py.lower import ir
from hip2py.lower.abi import function_address
from hip2py.lower.builder import Builder
from hip2py.lower.ir import Op, Procedure
from hip2py.lower.typer import Typer, machine_signature
from hip2py.lower.typer.source import parsed_file, parsed_text

# Past this many ops, big functions that are called often are compiled once instead.
_INLINING_BUDGET = 40_000
_SMALLEST_OUTLINED = 150

Namespace = Mapping[str, Any]


def callees(body: ir.Body) -> Iterator[Procedure]:
    return (op.attr for op in ir.ops(body) if op.name == "call")


class Program:
    def __init__(
        self, typer: Typer, roots: Iterable[Function], namespaces: Iterable[Namespace] | None
    ) -> None:
        """A call through a pointer picks among the functions of `namespaces`; with None it stays a C call."""
        self._typer = typer
        self.resolve = typer.resolve
        self._namespaces = namespaces
        self.roots = [typer.procedure(root) for root in roots]
        self.recursive: set[Procedure] = set()
        # Callees come before their callers, except in a cycle.
        self.calls: dict[Procedure, Counter[Procedure]] = {}
        for root in self.roots:
            self._visit(root, set())
        self.outlined = set(self.recursive)
        self._outline_the_largest()

    def _visit(self, procedure: Procedure, open_calls: set[Procedure]) -> None:
        if procedure in open_calls:
            self.recursive.add(procedure)
        elif procedure not in self.calls:
            if self._namespaces is not None:
                self._expand_pointer_calls(procedure.body)
            calls = Counter(callees(procedure.body))
            open_calls.add(procedure)
            for callee in calls:
                self._visit(callee, open_calls)
            open_calls.remove(procedure)
            self.calls[procedure] = calls

    def ops(self) -> Iterator[Op]:
        return (op for procedure in self.calls for op in ir.ops(procedure.body))

    @cached_property
    def with_barriers(self) -> set[Procedure]:
        found = {p for p in self.calls if any(op.name in ir.BARRIERS for op in ir.ops(p.body))}
        while callers := {
            p for p, calls in self.calls.items() if p not in found and not found.isdisjoint(calls)
        }:
            found |= callers
        return found

    def _outline_the_largest(self) -> None:
        own = {procedure: sum(1 for _ in ir.walk(procedure.body)) for procedure in self.calls}
        while True:
            size: dict[Procedure, int] = {}
            for procedure, calls in self.calls.items():
                inlined = (
                    size[callee] * count for callee, count in calls.items() if callee not in self.outlined
                )
                size[procedure] = own[procedure] + sum(inlined)
            copies = Counter({*self.roots, *self.outlined})
            if sum(size[procedure] for procedure in copies) <= _INLINING_BUDGET:
                return
            for procedure, calls in reversed(self.calls.items()):
                for callee in calls.keys() - self.outlined:
                    copies[callee] += copies[procedure] * calls[callee]
            candidates = [
                p
                for p in self.calls
                if copies[p] > 1 and size[p] > _SMALLEST_OUTLINED and p not in self.with_barriers
            ]
            if not candidates:
                return
            self.outlined.add(max(candidates, key=lambda p: size[p] * (copies[p] - 1)))

    def _expand_pointer_calls(self, body: ir.Body) -> None:
        """Test the pointer against each function that it could be, so that lanes may differ."""
        nodes, body[:] = body[:], []
        for node in nodes:
            for inner in ir.bodies(node):
                self._expand_pointer_calls(inner)
            if isinstance(node, Op) and node.name == "call_pointer":
                self._expand_pointer_call(Builder(body), node)
            else:
                body.append(node)

    def _expand_pointer_call(self, build: Builder, call: Op) -> None:
        build.location = call.location
        pointer, *args = call.args
        wanted = _classes([call.type, *(arg.type for arg in args)])
        result = None if call.type is void else build.temporary(call.type)
        with build.block() as done:
            for function in self._address_taken:
                signature = function.signature
                parameters, returned = machine_signature(
                    list(signature.parameters.values()), signature.result
                )
                if _classes([returned, *parameters]) != wanted:
                    continue
                with build.when(build.binary("eq", pointer, function_address(function))):
                    passed = map(build.bitcast, args, parameters)
                    value = build.effect("call", returned, *passed, attr=self._typer.procedure(function))
                    if result:
                        build.store(result, build.bitcast(value, call.type))
                    build.body.append(ir.Exit(done))
            build.effect(
                "fault", attr=ir.Fault("invalid-pointer", "call through a pointer that is no function")
            )
        if result:
            # The op that was the call now reads its result, so its users need no change.
            call.name, call.args, call.attr = "load", (result,), ir.PLAIN
            build.body.append(call)

    @cached_property
    def _address_taken(self) -> list[Function]:
        found: dict[Function, None] = {}
        for namespace in self._namespaces or ():
            functions = dict(_functions_in(namespace))
            files = {parsed_file(f) for f in functions.values() if f.python.__globals__ is namespace}
            files |= (
                {parsed_text(namespace["__file__"])}
                if "SOURCE_MAP" in namespace and "__file__" in namespace
                else set()
            )
            mentioned = {name for file in files for name in _names_not_called(file.tree)}
            for name, function in functions.items():
                if name.rpartition(".")[2] in mentioned:
                    definition = self.resolve(function.symbol) if function.kind == "extern" else function
                    if (
                        isinstance(definition, Function)
                        and definition.kind == "device"
                        and not _is_generic(definition)
                    ):
                        found[definition] = None
        return list(found)


def reachable_bodies(program: Program, optimize: Callable[[Procedure], ir.Body]) -> dict[Procedure, ir.Body]:
    bodies: dict[Procedure, ir.Body] = {}
    pending = program.roots[::-1]
    while pending:
        procedure = pending.pop()
        if procedure not in bodies:
            bodies[procedure] = optimize(procedure)
            pending += callees(bodies[procedure])
    return bodies


def _classes(types: list[CType]) -> list[object]:
    return [ctype if ctype is void or isinstance(ctype, FloatType) else ctype.size for ctype in types]


def _is_generic(function: Function) -> bool:
    parameters = function.signature.parameters.values()
    return any(isinstance(getattr(ctype, "target", ctype), TypeParameter) for ctype in parameters)


def _functions_in(namespace: Namespace) -> Iterator[tuple[str, Function]]:
    for name, value in namespace.items():
        if isinstance(value, Function):
            yield name, value
        elif isinstance(value, type):
            yield from (
                (f"{name}.{key}", item) for key, item in vars(value).items() if isinstance(item, Function)
            )


def _names_not_called(module: ast.Module) -> Iterator[str]:
    for statement in module.body:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "SYMBOLS":
            continue
        nodes = list(ast.walk(statement))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            if isinstance(node, ast.Name | ast.Attribute) and node not in called:
                yield node.id if isinstance(node, ast.Name) else node.attr
