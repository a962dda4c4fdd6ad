"""Finds the accesses to fields of small records that lie one after another, a record for each lane."""

from typing import NamedTuple

from hip2py.lang.types import u32
from hip2py.lower import ir
from hip2py.lower.ir import Body, Op
from hip2py.lower.shapes import Shapes
from hip2py.lower.slots import accessed_type

# The most fields that one wide access and a shuffle are worth it for.
MOST_FIELDS = 16


class FieldAccess(NamedTuple):
    record: Op
    number: int


def field_access(access: Op, shapes: Shapes) -> FieldAccess | None:
    address, size = access.args[0], accessed_type(access).size
    count, rest = divmod(shapes[address].stride, size)
    if rest or size > 8 or not 1 < count <= MOST_FIELDS or access.attr.volatile:
        return None
    fields, distance = range(0, count * size, size), 0
    if address.name == "offset" and address.args[1].name == "const" and address.args[1].attr in fields:
        address, distance = address.args[0], address.args[1].attr
    if address.name == "offset":
        (base, index), scale = address.args, address.attr
        if _can_drop_constant(index, shapes) and distance + index.args[1].attr * scale in fields:
            index, distance = index.args[0], distance + index.args[1].attr * scale
        address = shapes.offset_like(address, base, index, scale)
    return FieldAccess(address, distance // size)


def _can_drop_constant(index: Op, shapes: Shapes) -> bool:
    """As from `2 * i + 1`. What is left must not have wrapped to just below 2**32."""
    if index.name != "add" or index.args[1].name != "const" or not shapes[index].stride or shapes.layout.huge:
        return False
    rest = index.args[0]
    return rest.type is not u32 or rest.limit is not None or rest.name == "mul"


def joined_stores(body: Body, shapes: Shapes) -> dict[Op, list[Op]]:
    """Stores to one record with nothing between them are made together. The last of them maps to them
    all, and the others to none."""
    joined: dict[Op, list[Op]] = {}
    for nodes in (body, *(inner for node in ir.walk(body) for inner in ir.bodies(node))):
        last_key, last = None, None
        for node in nodes:
            if isinstance(node, Op) and node.name in ir.PURE:
                continue
            field = field_access(node, shapes) if isinstance(node, Op) and node.name == "store" else None
            key = None
            if field and isinstance(node, Op):
                key = field.record, accessed_type(node).size, node.args[1].type is ir.ptr
                joined[node] = [node]
                if last and key == last_key:
                    joined[node], joined[last] = [*joined[last], node], []
                last = node
            last_key = key
    return joined
