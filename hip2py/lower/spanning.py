"""Finds the axes along which a group's lanes may run on from one block into the next.

If threads share nothing, and know their place only as `blockIdx.x * blockDim.x + threadIdx.x`, the edges of
blocks mean nothing. Any shape of block then fills whole vectors, along whichever axis suits the memory.
"""

from hip2py.lang.types import IntType, u32
from hip2py.lower import ir
from hip2py.lower.abi import Layout
from hip2py.lower.builder import Builder
from hip2py.lower.fold import linear_change
from hip2py.lower.ir import Body, Op, ptr
from hip2py.lower.optimize import Optimizer
from hip2py.lower.polling import polling_loops
from hip2py.lower.program import Program


class _KeepsThreadIndex(Optimizer):
    def _replace(self, build: Builder, op: Op) -> Op | None:
        if op.name == "position" and op.attr.startswith("threadIdx"):
            return ir.floating("position", u32, op.attr)
        return super()._replace(build, op)


def spanning_axes(program: Program, layout: Layout) -> list[int]:
    if program.outlined or any(map(_belongs_to_a_block, program.ops())):
        return []
    body = _KeepsThreadIndex(program, layout).run(program.roots[0])
    if polling_loops(body):
        return []
    return [axis for axis in range(2) if _ignores_edges(body, "xy"[axis], layout.block[axis])]


def _belongs_to_a_block(op: Op) -> bool:
    """Output counts too, since people expect a block's lines to stay together."""
    shares = any(map(ir.is_shared, op.args))
    return shares or op.name in ir.BARRIERS or (op.name == "extern" and not op.attr.pure)


def _ignores_edges(body: Body, axis: str, side: int) -> bool:
    # How much each value would change if blockIdx went up by 1, and threadIdx down by a block's side.
    of_position = {f"blockIdx.{axis}": 1, f"threadIdx.{axis}": -side}
    changes: dict[Op, int] = {}
    for op in ir.ops(body):
        of_args = [of_position.get(x.attr, 0) if x.name == "position" else changes.get(x, 0) for x in op.args]
        if any(of_args):
            change = _change_of(op, of_args)
            if change is None:
                return False
            changes[op] = change
    return True


def _change_of(op: Op, of_args: list[int]) -> int | None:
    x, y = of_args[0], of_args[-1]
    if op.type is not ptr and not isinstance(op.type, IntType):
        return None
    if op.name == "convert":
        growth = op.type.size - op.args[0].type.size
        return x if growth == 0 or (growth > 0 and _widens_exactly(op.args[0])) else None
    return None if op.name == "offset" and y and not _widens_exactly(op.args[1]) else linear_change(op, x, y)


def _widens_exactly(op: Op) -> bool:
    if op.type.size == 8 or op.limit is not None or op.name == "position":
        return True
    return op.name == "convert" and _widens_exactly(op.args[0])
