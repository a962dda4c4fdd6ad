"""Lays out the locals that must stay in memory, and ties every access to the object it may touch."""

from typing import NamedTuple

from hip2py.lang.types import i32, i64, round_up, u32
from hip2py.lower import ir
from hip2py.lower.abi import Layout
from hip2py.lower.builder import Builder
from hip2py.lower.ir import Body, Local, Op, const, ptr
from hip2py.lower.layout import Positions
from hip2py.lower.roots import Roots, offset_chain
from hip2py.lower.slots import accessed_type


def stride_of(local: Local) -> int:
    return round_up(max(local.size, 1), local.align)


def storage_of(local: Local) -> Op:
    """The copies of a local for all the lanes of a group."""
    return ir.floating("private", ptr, local)


class Memory(NamedTuple):
    """What `lay_out` found, for the emitter."""

    # For each access: its root, or a `lookup` of the root where that is no known object.
    objects: dict[Op, Op]
    # Element e of lane l lies at index e * width + l, so a common index makes one vector. Every other
    # local lies lane after lane, where an ordinary pointer can reach it.
    interleaved: set[Local]
    escaping: set[Local]


def known_object(holder: Op) -> Op | None:
    """None stands for every pointer that was loaded or chosen, since two of those may well be the same."""
    return None if holder.args and holder.args[0].name != "argument" else holder


def lay_out(body: Body, layout: Layout, checked: bool) -> Memory:
    return _Layouter(body, layout).memory if checked else Memory({}, set(), set())


class _Layouter:
    def __init__(self, body: Body, layout: Layout) -> None:
        self._layout = Positions(*layout)
        self._roots = Roots(body)
        escaping = self._roots.locals_that_escape(body)
        self._units = self._element_sizes(body, escaping)
        self.memory = Memory({}, set(self._units), escaping)
        self._lookups: dict[Op, Op] = {}
        for op in ir.ops(body):
            if op.name in ir.ACCESSES:
                self.memory.objects[op] = self._object_of(op)
        nodes, body[:] = (
            body[:],
            [lookup for root, lookup in self._lookups.items() if root.name in ir.FLOATING],
        )
        self._rewrite(Builder(body), nodes)

    def _object_of(self, access: Op) -> Op:
        root = self._roots.of(access.args[0])
        if root.name in ("local", "static", "arguments"):
            return root
        if root not in self._lookups:
            self._lookups[root] = Op("lookup", ir.guard, (root,))
        return self._lookups[root]

    def _element_sizes(self, body: Body, escaping: set[Local]) -> dict[Local, int]:
        """The locals that are only ever reached as an array of one size of element."""
        sizes: dict[Local, set[int]] = {}
        steps: dict[Local, int] = {}
        for op in ir.ops(body):
            for arg in op.args:
                if arg.name == "local":
                    steps[arg.attr[0]] = steps.get(arg.attr[0], 0) | arg.attr[1] | arg.attr[0].size
            if (
                op.name in ("load", "store", "offset")
                and (root := self._roots.of(op.args[0])).name == "local"
            ):
                local = root.attr[0]
                if op.name == "offset":
                    steps[local] = steps.get(local, 0) | (
                        op.args[1].attr if op.args[1].name == "const" else op.attr
                    )
                else:
                    sizes.setdefault(local, set()).add(accessed_type(op).size)
        units = {
            local: seen.pop() for local, seen in sizes.items() if len(seen) == 1 and local not in escaping
        }
        return {local: unit for local, unit in units.items() if steps[local] % unit == 0}

    def _rewrite(self, build: Builder, nodes: Body) -> None:
        for node in nodes:
            for inner in ir.bodies(node):
                inner_nodes, inner[:] = inner[:], []
                with build.inside(inner):
                    self._rewrite(build, inner_nodes)
            if (
                isinstance(node, Op)
                and node.name in ir.ACCESSES
                and self.memory.objects[node].name == "local"
            ):
                node.args = (self._place(build, node), *node.args[1:])
            build.body.append(node)
            if node in self._lookups:
                build.body.append(self._lookups[node])

    def _place(self, build: Builder, access: Op) -> Op:
        root, address = self.memory.objects[access], access.args[0]
        local = root.attr[0]
        unit = self._units.get(local, 1)
        base, terms = offset_chain(address)
        if base.name == "local":
            element = const(i32, base.attr[1] // unit)
        else:
            distance = build.binary("sub", build.convert(base, i64), build.convert(root, i64))
            element = build.convert(build.binary("shr", distance, unit.bit_length() - 1), i32)
        for index, scale in terms:
            step = (
                const(i32, index.attr // unit)
                if index.name == "const"
                else build.binary("mul", build.convert(index, i32), scale // unit)
            )
            element = build.binary("add", element, step)
        lane = build.convert(self._layout.lane(), i32)
        if local in self._units:
            index = build.binary("add", build.binary("mul", element, self._layout.width), lane)
            return build.offset(storage_of(local), index, unit)
        # An overrun must miss the whole storage, not land in the next lane's copy.
        room = local.size - accessed_type(access).size
        fits = build.binary("le", build.convert(element, u32), room) if room >= 0 else ir.FALSE
        element = build.select(fits, element, const(i32, -stride_of(local) * self._layout.width))
        return build.offset(
            storage_of(local), build.binary("add", element, build.binary("mul", lane, stride_of(local)))
        )
