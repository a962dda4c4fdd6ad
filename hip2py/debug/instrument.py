"""A typer that puts a probe before each statement. The rest of the compiler needs to know nothing of it."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

from hip2py.debug import probes
from hip2py.lang.functions import Function
from hip2py.lang.types import CType, pointer_to, sizeof, u64
from hip2py.lower import ir
from hip2py.lower.builder import Builder
from hip2py.lower.typer import Typer
from hip2py.lower.typer.calls import Keywords
from hip2py.lower.typer.statements import FunctionTyper
from hip2py.lower.typer.values import Literal, Place, Static, Typed, Value

RESULT = "<result>"


class Slot(NamedTuple):
    """Where in an activation a variable's address is. A name for `shared(T)` has that address as its value."""

    offset: int
    type: CType
    is_place: bool


class Site(NamedTuple):
    function: Function
    line: int
    slots: dict[str, Slot]
    # The variables that the text above this line has introduced.
    visible: tuple[str, ...]


# An activation holds an index into this.
sites: list[Site] = []


class ProbingFunctionTyper(FunctionTyper):
    def run(self) -> None:
        self._slots: dict[str, Slot] = {}
        self._activation = ir.Local("activation", sizeof(probes.Activation), u64.size)
        super().run()
        if self.source.is_library:
            return
        body = self.build.body
        ending = [body.pop()] if isinstance(body[-1], ir.Op) and body[-1].name == "return" else []
        self._probe(probes.leave)
        body[:] = [*self._addresses(), *body, *ending]

    def _addresses(self) -> ir.Body:
        """Once their addresses are out, variables stay in memory, where the debugger can change them."""
        build, activation = Builder([]), self._activation
        for name, typed in (self.names | {RESULT: getattr(self, "_result", Literal(0))}).items():
            if isinstance(typed, Place | Value):
                self._slots[name] = Slot(activation.size, typed.type, isinstance(typed, Place))
                address = typed.address if isinstance(typed, Place) else typed.op
                build.store(ir.local_address(activation, activation.size), address)
                activation.size += u64.size
        return build.body

    def _probe(self, probe: Function, *numbers: int) -> Typed:
        activation = Value(ir.local_address(self._activation), pointer_to(probes.Activation.__ctype__))
        return self.call(Static(probe), [activation, *map(Literal, numbers)], {})

    def _site(self, node: ast.stmt | ast.expr) -> int:
        sites.append(Site(self.function, node.lineno, self._slots, tuple(self.names)))
        return len(sites) - 1

    def _reach(self, node: ast.stmt | ast.expr) -> None:
        if not self.source.is_library:
            self._probe(probes.reach, self._site(node))

    def _receive_parameters(self) -> None:
        super()._receive_parameters()
        if not self.source.is_library:
            self._probe(probes.enter, self._site(self.source.tree), self.function.kind == "kernel")

    def statements(self, nodes: list[ast.stmt]) -> None:
        def probed() -> Iterator[ast.stmt]:
            for node in nodes:
                if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                    self._reach(node)
                yield node

        super().statements(cast(list[ast.stmt], probed()))

    @cached_property
    def _elif_tests(self) -> set[ast.expr]:
        tails = (node.orelse for node in ast.walk(self.source.tree) if isinstance(node, ast.If))
        return {tail[0].test for tail in tails if len(tail) == 1 and isinstance(tail[0], ast.If)}

    def test(self, node: ast.expr) -> ir.Op:
        if node in self._elif_tests:
            self._reach(node)
        return super().test(node)

    def _loop_body(self, node: ast.While | ast.For, broken: ir.Block) -> None:
        super()._loop_body(node, broken)
        self._reach(node)

    def call(self, callee: Typed, arguments: list[Typed], keywords: Keywords) -> Typed:
        if isinstance(callee, Static) and callee.object is breakpoint:
            return self._probe(probes.interrupt)
        return super().call(callee, arguments, keywords)


class ProbingTyper(Typer):
    function_typer = ProbingFunctionTyper
