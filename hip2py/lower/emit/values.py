"""Names the IR's values, and carries them from one region to the next."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import count
from math import isfinite

from hip2py.errors import Hip2pyError
from hip2py.lang.types import CType, FloatType, IntType, boolean, round_up
from hip2py.lang.variables import Variable
from hip2py.lower import ir
from hip2py.lower.abi import ARGUMENTS_OFFSET, Launch, Worker, offset_of
from hip2py.lower.analysis import Analysis
from hip2py.lower.emit.text import Suite, type_name
from hip2py.lower.emit.unit import Unit
from hip2py.lower.ir import Local, Op
from hip2py.lower.private import stride_of
from hip2py.lower.shapes import BLOCK, LANE, Shape

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>"}
OPERATORS |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<="}
FUNCTIONS = {"div": "divide", "rem": "remainder", "min": "minimum", "max": "maximum", "neg": "negate"}
FUNCTIONS |= {name: name for name in ("select", *ir.FLOAT_FUNCTIONS, *ir.BIT_FUNCTIONS)}
# A value that takes more ops than this to compute again is saved at a barrier instead.
_MOST_RECOMPUTED = 10
_LARGEST_STACK_LOCAL = 8192
_MOST_STACK_BYTES = 256 * 1024
MOST_PRIVATE_BYTES = 512 * 1024


@dataclass(eq=False)
class Region:
    """A loop over the groups."""

    # Runs once, before the loop.
    prelude: Suite
    loop: Suite
    # The start of each group's turn, where values of earlier regions are brought in.
    head: Suite
    body: Suite
    imported: set[Op] = field(default_factory=set)
    has_effects: bool = False


class ValueEmitter:
    def __init__(self, analysis: Analysis, unit: Unit, is_kernel: bool) -> None:
        """`is_kernel` means that the function being written holds the loops over blocks and groups."""
        self.unit = unit
        self.layout = unit.layout
        self.analysis = analysis
        self.memory = analysis.memory
        self.shapes = analysis.shapes
        self.wide = analysis.wide
        self.is_kernel = is_kernel
        self.prologue = Suite(depth=1)
        self.suite = Suite(depth=1)
        self.region: Region | None = None
        self.stack_bytes = 0
        self._private_bytes = 0
        self._numbers = count()
        self._names: dict[Op, str] = {}
        self._constants: dict[str, str] = {}
        self._storage: dict[Local, str] = {}
        # For a value made in a region: that region, and where to save the value if a later one needs it.
        self._homes: dict[Op, tuple[Region | None, Suite]] = {}
        self.saved: dict[Op, int] = {}

    def fresh(self, prefix: str = "v") -> str:
        return f"{prefix}{next(self._numbers)}"

    def once(self, text: str, name: str | None = None) -> str:
        """A name for an expression that is computed once, when the function starts."""
        if text not in self._constants:
            self._constants[text] = name or self.fresh()
            self.prologue.add(f"{self._constants[text]} = {text}")
        return self._constants[text]

    @property
    def launch(self) -> str:
        return self.once(f"read(ptr, worker, {offset_of(Worker, 'launch')})", "launch")

    @property
    def scratch(self) -> str:
        return self.once(f"read(ptr, worker, {offset_of(Worker, 'scratch')})", "scratch")

    @property
    def groups(self) -> str:
        if self.layout.open_axes:
            return self.once(f"read(u32, {self.launch}, {offset_of(Launch, 'groups')})", "groups")
        return f"u32({self.layout.groups})"

    @property
    def outer(self) -> Suite:
        """Where a line goes that runs once for the block."""
        return self.region.prelude if self.region else self.suite

    def define(self, op: Op, text: str, outside: bool = False) -> None:
        name = self._names[op] = self.fresh()
        (self.outer if outside else self.suite).add(f"{name} = {text}")
        if self.region and not outside:
            self._homes[op] = self.region, self.suite.placeholder()

    def alias(self, op: Op, name: str) -> None:
        self._names[op] = name

    def define_saved(self, op: Op, slot: int) -> None:
        self._names[op] = self.fresh()
        self.saved[op] = slot
        self._homes[op] = None, self.suite

    def is_outside(self, op: Op) -> bool:
        """Whether its value is there before the current region's loop starts."""
        return self.shapes[op].level == BLOCK and self._homes.get(op, (None,))[0] is not self.region

    def ref(self, op: Op) -> str:
        """A scalar for a uniform value, lane 0's value for a linear one, and else a vector."""
        if op.name in ir.FLOATING:
            return self._floating(op)
        if op not in self._names and op.name == "offset":
            return self.pure(op)
        region = self.region
        if op in self._homes and region and self._homes[op][0] is not region and op not in region.imported:
            if self.shapes[op].level != BLOCK:
                region.head.add(f"{self._names[op]} = {self._bring(op)}")
                region.imported.add(op)
        return self._names[op]

    def lanes(self, op: Op) -> str:
        """The value in every lane. Lane operations spread a scalar themselves."""
        stride = self.shapes[op].stride
        return f"ramp({self.ref(op)}, {stride})" if stride else self.ref(op)

    def vector(self, op: Op) -> str:
        return (
            self.lanes(op)
            if self.shapes[op].spread == LANE or self.layout.width == 1
            else f"spread({self.ref(op)})"
        )

    def shaped(self, op: Op, shape: Shape) -> str:
        return self.vector(op) if shape.level == LANE else self.ref(op)

    def new_slot(self, ctype: CType, shape: Shape) -> int:
        """Scratch memory with room for a value in each group."""
        size = ctype.size * (self.layout.width if shape.level == LANE else 1)
        return self.unit.reserve(size * self.layout.groups)

    def restore(self, ctype: CType, shape: Shape, slot: int) -> str:
        function = "restore_lanes" if shape.level == LANE else "restore"
        return f"{function}({type_name(ctype)}, {self.scratch}, {slot}, group)"

    def save(self, slot: int, text: str) -> str:
        return f"save({self.scratch}, {slot}, group, {text})"

    def _bring(self, op: Op) -> str:
        if op not in self.saved:
            if self._is_cheap(op):
                return self.pure(op)
            self.saved[op] = self.new_slot(op.type, self.shapes[op])
            self._homes[op][1].add(self.save(self.saved[op], self._names[op]))
        return self.restore(op.type, self.shapes[op], self.saved[op])

    def _is_cheap(self, op: Op) -> bool:
        pending, seen = [op], set()
        while pending:
            part = pending.pop()
            if part.name in ir.FLOATING or self.shapes[part].level == BLOCK or part in seen:
                continue
            seen.add(part)
            is_slow = part.name in ("div", "rem") and (
                part.args[1].name != "const" or self.shapes[part].level == LANE
            )
            if part.name not in ir.PURE or is_slow or len(seen) > _MOST_RECOMPUTED:
                return False
            pending += part.args
        return True

    def pure(self, op: Op) -> str:
        varies = self.shapes[op].level == LANE
        args = [self.lanes(arg) if varies else self.ref(arg) for arg in op.args]
        name, last = op.name, op.args[-1]
        if name == "offset":
            return self._offset(op, *args)
        if name in ("convert", "bitcast"):
            return f"{name}({type_name(op.type)}, {args[0]})"
        if isinstance(op.type, FloatType) and name in ("add", "sub", "mul", "div") and op.attr != "contract":
            return f"arithmetic({name!r}, {op.attr or ''!r}, {', '.join(args)})"
        if len(args) == 2 and last.name == "const" and op.args[0].name != "const" and isfinite(last.attr):
            args[1] = repr(last.attr)
        if name in OPERATORS:
            return f"{args[0]} {OPERATORS[name]} {args[1]}"
        return f"{FUNCTIONS[name]}({', '.join(args)})"

    def _offset(self, op: Op, address: str, index_text: str) -> str:
        index = op.args[1]
        if index.name == "const":
            return f"offset({address}, {index.attr * op.attr})"
        reach = self.shapes[index].stride * (self.layout.width - 1)
        unsigned = isinstance(index.type, IntType) and not index.type.signed and index.type.size == 4
        if (
            self.shapes[op].level != LANE
            and reach > 0
            and unsigned
            and not self.shapes.extends_linearly(index)
        ):
            # In `if (i > 0) a[i - 1]`, idle lane 0 has wrapped to 2**32 - 1. The last lane has not.
            return f"offset(offset({address}, {index_text} + {reach}, {op.attr}), {-reach * op.attr})"
        return f"offset({address}, {index_text}, {op.attr})"

    def _floating(self, op: Op) -> str:
        name, attr, ctype = op.name, op.attr, type_name(op.type)
        if name == "const":
            if isinstance(op.type, FloatType) and not isfinite(attr):
                return f"from_bits({ctype}, {int.from_bytes(op.type.pack(attr), 'little'):#x})"
            return f"{ctype}({attr!r})"
        if name == "param":
            return f"argument{attr}"
        if name == "lane":
            return "u32(0)"
        if name == "group":
            return (
                "group" if self.is_kernel else self.once(f"read(u32, worker, {offset_of(Worker, 'group')})")
            )
        if name == "local":
            return f"offset({self._private(attr[0])}, {attr[1]})"
        if name == "private":
            return self._private(attr)
        if name == "arguments":
            return self.once(f"offset({self.launch}, {ARGUMENTS_OFFSET})")
        if name == "argument":
            return self.once(f"read({ctype}, {self.launch}, {ARGUMENTS_OFFSET + attr})")
        if name == "position":
            return self._position(attr)
        if name == "static":
            return self._static(attr)
        raise ValueError(f"cannot write {op}")

    def _position(self, name: str) -> str:
        if name == "device":
            return self.once(f"read(i32, {self.launch}, {offset_of(Launch, 'device')})")
        register, axis = name.split(".")
        distance = 4 * "xyz".index(axis)
        if register == "blockDim":
            return self.once(f"read(u32, {self.launch}, {offset_of(Launch, 'block') + distance})")
        if register == "gridDim":
            return self.once(
                f"read(u32, {self.launch}, {offset_of(Launch, 'grid') + distance})", f"grid_{axis}"
            )
        if self.is_kernel:
            return f"block_{axis}"
        return self.once(f"read(u32, worker, {offset_of(Worker, 'block') + distance})", f"block_{axis}")

    def _static(self, static: Variable | bytes) -> str:
        if self.unit.native:
            return f"symbol('static.{self.unit.static(static)}')"
        if isinstance(static, Variable) and static.space == "shared":
            return self.once(f"offset({self.scratch}, {self.unit.shared[static]})")
        if isinstance(static, Variable) and static.space == "dynamic_shared":
            start = f"read(u64, {self.launch}, {offset_of(Launch, 'dynamic_shared_offset')})"
            return self.once(f"offset({self.scratch}, {start}, 1)")
        table = self.once(f"read(ptr, {self.launch}, {offset_of(Launch, 'statics')})", "statics")
        return self.once(f"read(ptr, {table}, {8 * self.unit.static(static)})")

    def _private(self, local: Local) -> str:
        if local not in self._storage:
            self._storage[local] = self._allocate(local)
        return self._storage[local]

    def _allocate(self, local: Local) -> str:
        self._private_bytes += local.size
        if self._private_bytes > MOST_PRIVATE_BYTES and not self.unit.native:
            limit = f"{MOST_PRIVATE_BYTES // 1024} KiB"
            raise Hip2pyError(
                f"with {local.name}, a thread's local memory passes the limit of {limit}", local.location
            )
        size = round_up(stride_of(local) * self.layout.width, 1 if self.unit.native else 64)
        if local in self.analysis.lasting:
            start = self.once(f"offset({self.scratch}, {self.unit.reserve(size * self.layout.groups)})")
            return f"offset({start}, group, {size})"
        fits = size <= _LARGEST_STACK_LOCAL and self.stack_bytes + size <= _MOST_STACK_BYTES
        if self.is_kernel and not fits:
            return self.once(f"offset({self.scratch}, {self.unit.reserve(size)})")
        return self.stack(size, local.align if self.unit.native else max(local.align, 64))

    def stack(self, size: int, align: int) -> str:
        self.stack_bytes += size
        name = self.fresh("local")
        self.prologue.add(f"{name} = stack({size}, {align})")
        return name

    def zero(self, ctype: CType) -> str:
        return f"spread({type_name(ctype)}(0))"


MASK = (boolean, Shape(LANE))
