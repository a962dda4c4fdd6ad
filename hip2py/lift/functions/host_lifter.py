"""Lifts what only host functions contain: launches, exceptions, variadic arguments and stack arrays."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from hip2py.frontend.ir import model as ir
from hip2py.lang.types import FunctionType, function_type, pointer_to, u64, void
from hip2py.lift.flow.cleanups import thread_cleanups
from hip2py.lift.flow.graph import Node
from hip2py.lift.flow.reduction import reduce_graph
from hip2py.lift.functions import abi, calls, intrinsics
from hip2py.lift.functions.exceptions import Handlers
from hip2py.lift.functions.lifter import FunctionLifter
from hip2py.lift.functions.state import Value, converted
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree import names, places
from hip2py.lift.tree.definitions import (
    Body,
    Function,
    Signature,
    as_variable_type,
    is_composite,
    is_ref,
)
from hip2py.lift.tree.syntax import (
    ANYTHING,
    Evaluate,
    Expression,
    Launch,
    Return,
    Statement,
    Symbol,
    Untranslatable,
    walk,
)

if TYPE_CHECKING:
    from hip2py.lift.units.host import HostUnit

_CONFIGURATION = "__hipPushCallConfiguration"
_STACK_CALLS = {"va_start": "va_start", "stackrestore": "restore_stack"}
_VA_LIST_BYTES = 24


class HostFunctionLifter(FunctionLifter):
    unit: HostUnit

    def lift(self) -> Body:
        self._configurations: list[list[Expression]] = []
        self._handlers = Handlers(self.state, self.blocks, self.nodes, self.function.symbol == "main")
        body = super().lift()
        is_noexcept = (
            self._handlers.may_terminate
            and "nounwind" in self.unit.ir_function(self.function.symbol).attributes
        )
        body.options = {"noexcept": True} if is_noexcept else {}
        returns = [statement for statement in walk(body.statements) if isinstance(statement, Return)]
        if (
            self.function.symbol == "main"
            and returns
            and returns == body.statements[-1:]
            and build.is_literal(returns[0].values[0], 0)
        ):
            body.statements.pop()
            self.function.signature.result = void
        return body

    def link_blocks(self) -> Node:
        entry = super().link_blocks()
        self._handlers.link()
        return entry

    def reduced(self, entry: Node) -> Node:
        root = self._handlers.root(entry)
        reduce_graph(root, thread_cleanups)
        return root

    def structured(self, entry: Node) -> list[Statement]:
        return self._handlers.structure(entry)

    def signature_for(self, call: ir.Instruction) -> Signature | None:
        name = calls.direct_callee(self.state, call)
        if name and (kernel := self.unit.kernel_of_stub(name)):
            return self._stub_signature(name, kernel)
        if name is None and self._is_launch(call):
            return self._indirect_launch(call)
        return super().signature_for(call)

    def _stub_signature(self, stub: str, kernel: Function) -> Signature | None:
        parameters = [parameter.type for parameter in kernel.signature.parameters]
        return abi.from_types(self.unit.ir_function(stub), void, parameters, False, self.state.types)

    def _is_launch(self, call: ir.Instruction) -> bool:
        """A launch through a pointer calls the stub that it reads from the kernel's handle."""
        load = self.state.producer(call.operands[0], "load")
        return load is not None and call.type == ir.VOID and load in self._stub_loads

    @cached_property
    def _stub_loads(self) -> set[ir.Instruction]:
        loads = set()
        for block in self.blocks:
            made = [i for i in block.instructions if i.opcode in ("call", "invoke")]
            if made and any(label.startswith("kcall.end") for label in block.instructions[-1].labels):
                loads.add(self.state.producer(made[-1].operands[0], "load"))
        return set(filter(None, loads))

    def _indirect_launch(self, call: ir.Instruction) -> Signature | None:
        """Any kernel whose stub could be called in this way shows how the arguments were split."""
        given = [operand.type for operand in call.operands[1:]]
        for stub in self.unit.stubs():
            if [parameter.type for parameter in self.unit.ir_function(stub).parameters] == given:
                if kernel := self.unit.kernel_of_stub(stub):
                    return self._stub_signature(stub, kernel)
        return abi.raw_signature(
            [ir.Parameter(type, "", {}) for type in given], ir.VOID, False, self.state.types
        )

    def compute(self, instruction: ir.Instruction) -> Value | None:
        state = self.state
        if (special := self._handlers.value_of(instruction)) is not None:
            return special
        if (
            instruction.opcode == "alloca"
            and instruction.operands
            and not isinstance(instruction.operands[0], ir.Number)
        ):
            element = state.types.for_ir(instruction.subject)
            count = converted(state.value(instruction.operands[0]), u64)
            size = build.binary("*", count, build.literal(element.size, u64))
            memory = build.builtin_call("alloca", build.VOID_POINTER, size, behaviour=ANYTHING, typed=1)
            return state.keep(build.convert(pointer_to(element), memory), self.array_name(instruction))
        if instruction.opcode not in ("call", "invoke"):
            return super().compute(instruction)
        name = calls.direct_callee(state, instruction)
        state.unwinding = self._handlers.for_call(instruction, name)
        if name and name.startswith("llvm."):
            return self._intrinsic(name, instruction)
        if name == _CONFIGURATION and (signature := self.signature_for(instruction)):
            self._configurations.append(calls.arguments(state, self.coercions, signature, instruction))
            return build.literal(0)
        if self._configurations and (
            (name and "__device_stub__" in name) or (not name and self._is_launch(instruction))
        ):
            self._launch(instruction, name)
            return None
        return super().compute(instruction)

    def array_name(self, alloca: ir.Instruction) -> str:
        home = ir.Local(ir.POINTER, alloca.name)
        return next(
            (names.identifier(node.name) for at, node in self.declarations() if at.operands[0] == home),
            "array",
        )

    def _intrinsic(self, symbol: str, call: ir.Instruction) -> Value | None:
        state, name = self.state, intrinsics.base_name(symbol)
        pointers = [
            converted(state.value(operand), build.VOID_POINTER)
            for operand in call.operands[1:]
            if name.startswith(("va_", "stack"))
        ]
        if name == "stacksave":
            return state.keep(build.builtin_call("save_stack", build.VOID_POINTER, behaviour=ANYTHING))
        if name in _STACK_CALLS:
            state.emit(Evaluate, build.action(_STACK_CALLS[name], *pointers))
        elif name == "va_copy":
            state.emit(Evaluate, build.action("memcpy", *pointers, build.literal(_VA_LIST_BYTES, u64)))
        elif name != "va_end":
            return super().compute(call)
        return None

    def _launch(self, call: ir.Instruction, stub: str | None) -> None:
        state, signature = self.state, self.signature_for(call)
        kernel = self.unit.kernel_of_stub(stub) if stub else None
        if signature is None or (stub and not kernel):
            raise Untranslatable("a launch of a kernel that is not defined")
        arguments = calls.arguments(state, self.coercions, signature, call)
        wanted = (
            kernel.pointer_type
            if kernel
            else function_type([as_variable_type(p.type) for p in signature.parameters], void)
        )
        assert isinstance(wanted, FunctionType)
        for position, (argument, ctype) in enumerate(zip(arguments, wanted.parameters, strict=True)):
            # The host passes a class that cannot be copied as bytes by its address.
            if is_composite(ctype) and is_ref(argument.type):
                arguments[position] = state.keep(places.place_of(places.pointee(argument.operands[0]), ctype))
        if kernel:
            callee: Expression = Symbol(wanted, (), kernel)
        else:
            load = state.producer(call.operands[0], "load")
            assert load
            callee = converted(state.value(load.operands[0]), wanted)
        state.emit(Evaluate, Launch(void, (callee, *self._configurations.pop(), *arguments)))
