"""Finds the loads from tables so small that lanes can pick from them in registers."""

from typing import NamedTuple

from hip2py.lang.variables import Variable
from hip2py.lower.analysis import Analysis
from hip2py.lower.ir import Op
from hip2py.lower.shapes import LANE
from hip2py.lower.slots import accessed_type

_MOST_BYTES = 1024
# Where lanes are likely to be close, a longer table is read only around them.
_MOST_NEAR_BYTES = 128


class Table(NamedTuple):
    # The table starts `skipped` elements past `base`, if that is given. Both are the same in all lanes.
    base: Op
    skipped: Op | None
    entry: Op
    entries: int


def table_of(load: Op, analysis: Analysis) -> Table | None:
    address, shapes, size = load.args[0], analysis.shapes, accessed_type(load).size
    if (
        load.name != "load"
        or load.attr.volatile
        or address.name != "offset"
        or address.attr != size
        or size > 8
    ):
        return None
    (base, index), skipped = address.args, None
    if (
        shapes[index].level != LANE
        or shapes[base].spread == LANE
        or base.name == "private"
        or index.type.size != 4
    ):
        return None
    if index.name == "add":
        common = [arg for arg in index.args if shapes[arg].spread != LANE]
        own = next(arg for arg in index.args if arg not in common)
        if common and own.limit is not None and (own.limit + 1) * size <= _MOST_BYTES:
            index, skipped = own, common[0]
    bounds = [index.limit + 1] if index.limit is not None else []
    if isinstance(base.attr, Variable) and base.attr.space != "dynamic_shared" and not skipped:
        bounds.append(base.attr.type.size // size)
    entries = min(bounds, default=0)
    most = _MOST_NEAR_BYTES if address in analysis.regular else _MOST_BYTES
    return Table(base, skipped, index, entries) if 0 < entries * size <= most else None
