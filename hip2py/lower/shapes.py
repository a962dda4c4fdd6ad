"""Finds how each value, and each branch, differs between the threads of a block.

A value is the same in the whole block, or in each group, or is linear in the lane, or varies freely.
Only the last kind needs a vector.
"""

from collections.abc import Container
from typing import NamedTuple

from hip2py.lang.types import INTEGERS, IntType, boolean
from hip2py.lower import ir
from hip2py.lower.abi import Layout
from hip2py.lower.ir import Block, Body, Exit, If, Loop, Node, Op, Register, ptr
from hip2py.lower.private import Memory, stride_of

BLOCK, GROUP, LANE = range(3)


class Shape(NamedTuple):
    # The widest set of threads that agree on the value, or for a linear one on its value in lane 0.
    level: int
    # How much greater it is in each lane than in the one before, in wrapping arithmetic.
    stride: int = 0
    # Its value in lane 0 is `residue` plus a multiple of 2**`known_bits`.
    known_bits: int = 0
    residue: int = 0

    @property
    def spread(self) -> int:
        """The level at which threads hold different values."""
        return LANE if self.stride else self.level


VARYING = Shape(LANE)
# For each block that control can leave a node for, the level at which threads may disagree on doing so.
Escapes = dict[Block, int]


def _integer(level: int, stride: int, known_bits: int, residue: int, op: Op) -> Shape:
    if level == LANE:
        return VARYING
    bits = op.type.size * 8
    known_bits = min(known_bits, bits)
    return Shape(level, INTEGERS[bits, True].convert(stride), known_bits, residue % (1 << known_bits))


def _trailing_zeros(number: int, most: int) -> int:
    return min((number & -number).bit_length() - 1, most) if number else most


def _either(x: Shape, y: Shape) -> Shape:
    if x.stride != y.stride or LANE in (x.level, y.level):
        return VARYING
    known_bits = _trailing_zeros(x.residue ^ y.residue, min(x.known_bits, y.known_bits))
    return Shape(max(x.level, y.level), x.stride, known_bits, x.residue % (1 << known_bits))


def _at_least(shape: Shape, level: int) -> Shape:
    return shape if shape.level >= level else VARYING if level == LANE else shape._replace(level=level)


class Shapes:
    def __init__(self, body: Body, layout: Layout, memory: Memory, unsteady: Container[Op] = ()) -> None:
        self._unsteady = unsteady
        # With one lane, nothing is a vector.
        self._scalar = Shape(GROUP if layout.groups > 1 else BLOCK) if layout.width == 1 else None
        self.layout = layout
        self._memory = memory
        self._shapes: dict[Op, Shape] = {}
        self._offsets: dict[tuple[Op, Op, int], Op] = {}
        self.registers: dict[Register, Shape] = {}
        self.escapes: dict[Node, Escapes] = {}
        # For an `if` or a block, the level at which threads may take different paths through it.
        self.divergence: dict[Node, int] = {}
        self.set_once = _set_once(body)
        self._changed = True
        while self._changed:
            self._changed = False
            self._visit(body)

    def __getitem__(self, op: Op) -> Shape:
        if op not in self._shapes:
            self._shapes[op] = self._scalar or self._floating(op)
        return self._shapes[op]

    def _floating(self, op: Op) -> Shape:
        if op.name == "const" and isinstance(op.type, IntType):
            return _integer(BLOCK, 0, 128, op.attr, op)
        if op.name == "lane":
            return Shape(BLOCK, 1, 32)
        if op.name == "local":
            return Shape(GROUP, 0 if op.attr[0] in self._memory.interleaved else stride_of(op.attr[0]))
        if op.name not in ir.FLOATING:
            raise ValueError(f"{op} is used outside its scope")
        return Shape({"group": GROUP, "private": GROUP, "param": LANE}.get(op.name, BLOCK))

    def _visit(self, body: Body) -> Escapes:
        escapes: Escapes = {}
        for node in body:
            if type(node) is Op:
                self._visit_op(node)
                continue
            inner: Escapes = {node.target: BLOCK} if type(node) is Exit else {}
            for part in ir.bodies(node):
                merge_escapes(inner, self._visit(part))
            if isinstance(node, If | Block):
                level = self[node.condition].spread if isinstance(node, If) else inner.pop(node, BLOCK)
                self.divergence[node] = level
                inner = {target: max(own, level) for target, own in inner.items()}
            self.escapes[node] = inner
            merge_escapes(escapes, inner)
        return escapes

    def _visit_op(self, op: Op) -> None:
        if op.name == "set":
            self._widen(op.attr, self[op.args[0]])
        elif op.name == "get":
            if not isinstance(op.attr.owner, Loop) and op.attr not in self.set_once:
                self._widen(op.attr, _at_least(self.registers[op.attr], self.divergence[op.attr.owner]))
            self._shapes[op] = self.registers[op.attr]
        else:
            self._shapes[op] = self._scalar or self._result(op)

    def _widen(self, register: Register, shape: Shape) -> None:
        old = self.registers.get(register)
        self.registers[register] = new = shape if old is None else _either(old, shape)
        self._changed |= old is not None and new != old and isinstance(register.owner, Loop)

    def _result(self, op: Op) -> Shape:
        shapes = [self[arg] for arg in op.args]
        spread = max((shape.spread for shape in shapes), default=BLOCK)
        if op.name in ir.PURE:
            if all(shape.level != LANE for shape in shapes) and (shape := self._linear(op, shapes)):
                return shape
            return Shape(spread)
        if op.name == "load":
            return Shape(max(spread, GROUP if op.attr.volatile or op in self._unsteady else BLOCK))
        if op.name == "extern" and op.attr.pure:
            return Shape(spread)
        if op.name == "lookup":
            return Shape(min(spread, GROUP))
        if op.name == "count":
            return Shape(BLOCK)
        if op.name == "clock64" or (op.name == "atomic" and op.attr.operation == "load"):
            return Shape(max(spread, GROUP))
        if op.name in ir.WAVE_VALUES and self.layout.width <= self.layout.warp_size:
            return Shape(max(shapes[1].spread, GROUP) if op.name == "read_lane" else GROUP)
        return VARYING

    def offset_like(self, model: Op, base: Op, index: Op, scale: int) -> Op:
        """The one op for this address, which has the model's shape. It stands in no body."""
        op = self._offsets.setdefault((base, index, scale), Op("offset", ptr, (base, index), scale))
        self._shapes[op] = self[model]
        return op

    def stays_within(self, shape: Shape, bits: int) -> bool:
        """Whether the lanes of a linear value agree on all but its lowest `bits` bits."""
        bits = min(bits, shape.known_bits)
        return 0 <= shape.residue % (1 << bits) + shape.stride * (self.layout.width - 1) < 1 << bits

    def extends_linearly(self, op: Op) -> bool:
        """Whether no lane of a linear integer has wrapped, so that it stays linear when made wider."""
        bits = op.type.size * 8 - 1
        return (op.limit is not None and op.limit < 1 << bits) or self.stays_within(self[op], bits)

    def _linear(self, op: Op, shapes: list[Shape]) -> Shape | None:
        name, level = op.name, max(shape.level for shape in shapes)
        x, y = shapes[0], shapes[-1]
        if name == "select":
            return None if x.stride else _at_least(_either(shapes[1], y), x.level)
        if name == "offset":
            index = op.args[1]
            # An index that wraps between lanes needs an object of 2**31 elements to be valid on both sides.
            exact = (
                not y.stride or index.type.size == 8 or not self.layout.huge or self.extends_linearly(index)
            )
            return Shape(level, x.stride + y.stride * op.attr) if exact else None
        if not all(
            t is ptr or (isinstance(t, IntType) and t is not boolean) for t in (op.type, op.args[0].type)
        ):
            return None
        if name in ("convert", "bitcast"):
            if x.stride and op.type.size > op.args[0].type.size and not self.extends_linearly(op.args[0]):
                return None
            return _integer(*x, op)
        if name in ("add", "sub"):
            sign = 1 if name == "add" else -1
            known_bits = min(x.known_bits, y.known_bits)
            return _integer(level, x.stride + sign * y.stride, known_bits, x.residue + sign * y.residue, op)
        constant = op.args[-1].attr if op.args[-1].name == "const" else None
        if name == "mul" and constant is not None:
            return _integer(
                level,
                x.stride * constant,
                x.known_bits + _trailing_zeros(constant, 128),
                x.residue * constant,
                op,
            )
        if name == "mul" and not x.stride and not y.stride:
            zeros = sum(_trailing_zeros(shape.residue, shape.known_bits) for shape in shapes)
            return _integer(level, 0, zeros, 0, op)
        if name == "shr" and constant is not None and self.stays_within(x, constant % (op.type.size * 8)):
            return Shape(level)
        if name == "and" and constant is not None:
            ones = _trailing_zeros(~constant, x.known_bits)
            if self.stays_within(x, ones) and (ones or not x.stride):
                zeros = _trailing_zeros(constant, 128)
                return _integer(level, x.stride, max(x.known_bits, zeros), x.residue & constant, op)
            if self.stays_within(x, _trailing_zeros(constant, 128)):
                return _integer(level, 0, _trailing_zeros(constant, 128), 0, op)
        return None


def merge_escapes(escapes: Escapes, more: Escapes) -> None:
    for target, level in more.items():
        escapes[target] = max(level, escapes.get(target, BLOCK))


def _set_once(body: Body) -> set[Register]:
    """The registers with one `set`, which no loop repeats within their join. It serves all threads alike."""
    once: dict[Register, bool] = {}
    depths: dict[Node, int] = {}

    def visit(nodes: Body, loops: int) -> None:
        for node in nodes:
            if type(node) is not Op:
                depths[node] = loops
                for inner in ir.bodies(node):
                    visit(inner, loops + isinstance(node, Loop))
            elif node.name == "set":
                once[node.attr] = node.attr not in once and depths.get(node.attr.owner) == loops

    visit(body, 0)
    return {register for register, alone in once.items() if alone}
