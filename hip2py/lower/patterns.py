"""Guesses which varying addresses often turn out to be close together."""

from hip2py.lower import ir
from hip2py.lower.ir import Body, Op, Register
from hip2py.lower.shapes import LANE, Shapes

_BRING_TOGETHER = {"and", "div", "rem", "shr"}
_KEEP_A_PATTERN = _BRING_TOGETHER | {"add", "sub", "or", "xor", "min", "max", "select", "set"}
_KEEP_A_PATTERN |= {"convert", "bitcast", "offset", "floor", "ceil", "trunc", "rint"}
# Between lanes: in elements for an index, and in bytes for a pointer.
_LONGEST_STEP = 16


def likely_regular(body: Body, shapes: Shapes) -> set[Op]:
    """Such as `i % n`, `min(i, n - 1)` and what is read at `i / n`. The guess only decides whether to look."""
    regular: set[Op] = set()
    registers: set[Register] = set()
    for op in ir.ops(body):
        inherits = not regular.isdisjoint(op.args)
        step = max((abs(shapes[arg].stride) for arg in op.args), default=0)
        from_lanes = inherits or step or any(arg.name == "param" for arg in op.args)
        keeps = from_lanes and op.name in (_KEEP_A_PATTERN if step <= _LONGEST_STEP else _BRING_TOGETHER)
        if op.name == "set":
            registers.update([op.attr] if keeps else [])
        elif shapes[op].level == LANE:
            if (
                keeps
                or (op.name == "get" and op.attr in registers)
                or (inherits and op.name in ("mul", "load"))
            ):
                regular.add(op)
    return regular
