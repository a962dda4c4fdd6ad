"""Writes a function's structure as LLVM's branches.

HIP's warp functions act on the lanes that are at the same place in the text. A card must be told which
those are, so where it matters the code keeps their mask, by a vote wherever lanes can part.
"""

from dataclasses import dataclass

from hip2py.cuda.convergence import Convergence
from hip2py.cuda.effects import EffectEmitter
from hip2py.cuda.limits import WARP_SIZE
from hip2py.cuda.unit import ENTRY, Unit
from hip2py.lang.types import CType, u32, void
from hip2py.lower import ir
from hip2py.lower.ir import Block, Body, Exit, If, Loop, Node, Op
from hip2py.lower.lanes.code import Value, constant, llvm_type

_ATTRIBUTES = "convergent nounwind null_pointer_is_valid"


@dataclass
class _Meeting:
    """The end of a node, where the lanes that exit it first vote with those that stay."""

    node: Node
    label: str
    # Holds 0, or one more than the number of the block that the lane is on its way out of.
    destination: Value


class FunctionEmitter(EffectEmitter):
    def __init__(self, unit: Unit, body: Body, calls_use_warp: bool) -> None:
        super().__init__(unit)
        self._body = body
        self._lanes = Convergence(body, calls_use_warp)
        self._slots: dict[ir.Register, Value] = {}
        self._labels: dict[Block, str] = {}
        self._open: list[Block | _Meeting] = []
        # The blocks after which a kernel's thread has nothing left to do.
        self._final: set[Block] = set()

    def kernel(self, argument_bytes: int) -> str:
        code, layout = self.code, self.unit.layout
        self.mask = constant(u32, -1)
        if short := layout.lanes % WARP_SIZE:
            is_last = code.binary("icmp uge", self.thread_number(), layout.lanes - short)
            self.mask = code.select(is_last, constant(u32, (1 << short) - 1), self.mask)
        self._find_final(self._body)
        self._write_body(self._body)
        code.do("ret void")
        shape = ",".join(map(str, layout.block))
        arguments = f"ptr byval([{max(argument_bytes, 1)} x i8]) align 16 %arguments"
        return self._definition(f'ptx_kernel void @{ENTRY}({arguments}) "nvvm.reqntid"="{shape}"')

    def function(self, procedure: ir.Procedure) -> str:
        self._write_body(self._body)
        self.code.do("ret void" if procedure.result is void else "unreachable")
        parameters = [f"{llvm_type(ctype)} %parameter{i}" for i, ctype in enumerate(procedure.parameters)]
        name = f"{llvm_type(procedure.result)} @{self.unit.name(procedure)}"
        return self._definition(f"internal {name}({', '.join(['i32 %mask', *parameters])})")

    def _definition(self, header: str) -> str:
        return "\n".join([f"define {header} {_ATTRIBUTES} {{", *self.code.allocations, *self.code.lines, "}"])

    def _find_final(self, body: Body) -> None:
        if body and isinstance(body[-1], Block | If):
            if isinstance(body[-1], Block):
                self._final.add(body[-1])
            for inner in ir.bodies(body[-1]):
                self._find_final(inner)

    def _write_body(self, body: Body, repeats_warp_ops: bool = False) -> None:
        lanes = self._lanes
        last_use = max((index for index, node in enumerate(body) if node in lanes.uses_warp), default=0)
        for index, node in enumerate(body):
            if (repeats_warp_ops or index < last_use) and lanes.parts(node) and lanes.escapes[node]:
                self._write_and_meet(node)
            else:
                self._write(node)

    def _write(self, node: Node) -> None:
        mask = self.mask
        match node:
            case Op(name=name) if name in ir.PURE:
                self.values[node] = self.pure(node)
            case Op():
                if value := self.effect(node):
                    self.values[node] = value
            case If():
                self._write_if(node)
            case Block():
                self._labels[node] = self.code.label()
                self._open.append(node)
                self._write_body(node.body)
                self._open.pop()
                self._enter(self._labels[node])
            case Loop():
                self._write_loop(node)
            case Exit(target):
                self._exit(target)
            case _:
                raise TypeError(node)
        self.mask = mask

    def _enter(self, label: str) -> None:
        self.code.do(f"br label %{label}\n{label}:")

    def _jump(self, label: str) -> None:
        self.code.do(f"br label %{label}\n{self.code.label()}:")

    def _write_if(self, node: If) -> None:
        code, condition, lanes = self.code, self.value(node.condition), self._lanes
        masks = [self.mask, self.mask]
        if node in lanes.uses_warp and lanes.varies(node.condition):
            taken = self.vote(self.mask, condition)
            masks = [taken, code.binary("xor", self.mask, taken)]
        then, orelse, done = code.label(), code.label(), code.label()
        code.do(f"br {condition}, label %{then}, label %{orelse}")
        for label, body, self.mask in zip((then, orelse), ir.bodies(node), masks, strict=True):
            code.do(f"{label}:")
            self._write_body(body)
            code.do(f"br label %{done}")
        code.do(f"{done}:")

    def _write_loop(self, node: Loop) -> None:
        code, head, mask = self.code, self.code.label(), self._variable(u32)
        code.do(f"store {self.mask}, {mask}")
        self._enter(head)
        self.mask = code.load(u32, 0, mask, 4)
        self._write_body(node.body, repeats_warp_ops=node in self._lanes.uses_warp)
        code.do(f"store {self.mask}, {mask}")
        self._jump(head)

    def _exit(self, target: Block) -> None:
        for place in reversed(self._open):
            if place is target:
                return self._jump(self._labels[target])
            # A thread that ends must not keep a barrier waiting. Votes do not wait for ended threads.
            if isinstance(place, _Meeting) and not (
                target in self._final and place.node in self._lanes.has_barrier
            ):
                number = list(self._lanes.escapes[place.node]).index(target)
                self.code.do(f"store i32 {number + 1}, {place.destination}")
                return self._jump(place.label)

    def _write_and_meet(self, node: Node) -> None:
        code = self.code
        meeting = _Meeting(node, code.label(), self._variable(u32))
        code.do(f"store i32 0, {meeting.destination}")
        self._open.append(meeting)
        self._write(node)
        self._open.pop()
        self._enter(meeting.label)
        destination = code.load(u32, 0, meeting.destination, 4)
        self.mask = self.vote(self.mask, code.binary("icmp eq", destination, 0))
        for number, target in enumerate(self._lanes.escapes[node], 1):
            leave, stay = code.label(), code.label()
            code.do(
                f"br {code.binary('icmp eq', destination, number)}, label %{leave}, label %{stay}\n{leave}:"
            )
            self._exit(target)
            self._enter(stay)

    def _variable(self, ctype: CType) -> Value:
        return self.code.allocate(ctype.size, ctype.size)

    def _slot(self, register: ir.Register) -> Value:
        if register not in self._slots:
            self._slots[register] = self._variable(register.type)
        return self._slots[register]

    def _set(self, op: Op, value: Value) -> None:
        self.code.do(f"store {value}, {self._slot(op.attr)}")

    def _get(self, op: Op) -> Value:
        return self.code.load(op.type, 0, self._slot(op.attr), op.type.size)

    def _return(self, op: Op, value: Value) -> None:
        self.code.do(f"ret {value}\n{self.code.label()}:")
