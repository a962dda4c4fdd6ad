"""Guesses which varying addresses often turn out to be close together."""

from hip2py.lower import ir
from hip2py.lower.ir import Body, Op, Register
from hip2py.lower.shapes import LANE, Shapes

_KEEP_A_PATTERN = {"add", "sub", "and", "or", "xor", "div", "rem", "shr", "min", "max", "select"}
_KEEP_A_PATTERN |= {"convert", "bitcast", "offset", "floor", "ceil", "trunc", "rint"}


def likely_regular(body: Body, shapes: Shapes) -> set[Op]:
    """Such as `i % n`, `min(i, n - 1)` and what is read at `i / n`. The guess only decides whether to look."""
    regular: set[Op] = set()
    registers: set[Register] = set()
    for op in ir.ops(body):
        inherits = not regular.isdisjoint(op.args)
        from_lanes = inherits or any(shapes[arg].stride or arg.name == "param" for arg in op.args)
        if op.name == "set" and from_lanes:
            registers.add(op.attr)
        elif op.name != "set" and shapes[op].level == LANE:
            by_name = op.attr in registers if op.name == "get" else from_lanes and op.name in _KEEP_A_PATTERN
            if by_name or (inherits and op.name in ("mul", "load")):
                regular.add(op)
    return regular
