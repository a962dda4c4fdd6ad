"""Writes where an access goes: its address, its bounds, and what --check is told of it."""

from collections import defaultdict
from math import gcd

from hip2py.lang.types import FloatType
from hip2py.lang.variables import Variable
from hip2py.lower import ir
from hip2py.lower.abi import ACQUIRES, IS_ATOMIC, NEEDS_VALUE, UNCHANGED, WRITES, Launch, Site, offset_of
from hip2py.lower.analysis import Analysis
from hip2py.lower.builder import unsigned_of_size
from hip2py.lower.emit.text import type_name
from hip2py.lower.emit.unit import Unit
from hip2py.lower.emit.values import ValueEmitter
from hip2py.lower.ir import Op
from hip2py.lower.private import storage_of, stride_of
from hip2py.lower.roots import offset_chain
from hip2py.lower.shapes import LANE
from hip2py.lower.slots import accessed_type

ALL = "True"


class PlaceEmitter(ValueEmitter):
    def __init__(self, analysis: Analysis, unit: Unit, is_kernel: bool) -> None:
        super().__init__(analysis, unit, is_kernel)
        # The lanes that are running. No effect is written where there may be none.
        self.mask = ALL
        # The accesses whose bounds were checked before their loop.
        self.proven: set[Op] = set()
        self._users: dict[Op, list[ir.Node]] = defaultdict(list)
        for node in ir.walk(analysis.body):
            for arg in ir.operands(node):
                self._users[arg].append(node)

    def _varies(self, op: Op) -> bool:
        return self.shapes[op].spread == LANE

    def _lookup(self, op: Op) -> str | None:
        root = op.args[0]
        if root.name == "argument":
            self.alias(op, self.once(f"lookup(worker, {self.ref(root)})"))
            return None
        if self._varies(root):
            return f"lookup_common(worker, {self.lanes(root)}, {self.mask})"
        return f"lookup(worker, {self.ref(root)})"

    def _size_of(self, holder: Op) -> int | str:
        static = holder.attr
        if holder.name == "local":
            return stride_of(holder.attr[0]) * self.layout.width
        if holder.name == "arguments":
            return self.unit.argument_bytes
        if isinstance(static, Variable) and static.space == "dynamic_shared":
            return f"read(u64, {self.launch}, {offset_of(Launch, 'dynamic_shared_bytes')})"
        return static.type.size if isinstance(static, Variable) else len(static)

    def extent(self, access: Op) -> str:
        """The bounds of the object that an access may touch."""
        holder = self.memory.objects[access]
        if holder.name == "lookup":
            return self.ref(holder)
        if holder.name == "local":
            return f"bounds(worker, {self.ref(storage_of(holder.attr[0]))}, {self._size_of(holder)})"
        return self.once(f"bounds(worker, {self.ref(holder)}, {self._size_of(holder)})")

    def _guard(self, access: Op) -> tuple[str, Site]:
        """The bounds to check an access against, if it needs any, and how to describe it."""
        action = {"load": "read", "store": "write", "atomic": "update"}[access.name]
        site = Site(action, access.location, accessed_type(access).size)
        if not self.unit.bounds or access in self.proven:
            return "None", site
        holder = self.memory.objects[access]
        if holder.name == "local":
            site = site._replace(text=holder.attr[0].name, local_size=holder.attr[0].size)
        elif holder.name != "lookup":
            site = site._replace(text=holder.attr.name if isinstance(holder.attr, Variable) else "")
            if isinstance(size := self._size_of(holder), int) and self._is_within(access, holder, size):
                return "None", site
        return self.extent(access), site

    def _is_within(self, access: Op, holder: Op, size: int) -> bool:
        base, terms = offset_chain(access.args[0])
        shape, width = self.shapes[access.args[0]], accessed_type(access).size
        if base is not holder or shape.stride not in (0, width):
            return False
        if any(index.limit is None or scale < 0 for index, scale in terms):
            return False
        return sum((index.limit or 0) * scale for index, scale in terms) + width <= size

    def _address(self, address: Op) -> str:
        """A scalar base, an index and its scale. With no index, the scale is the step between lanes."""
        shape = self.shapes[address]
        if shape.level != LANE:
            return f"{self.ref(address)}, None, {shape.stride}"
        terms = []
        while address.name == "offset" and self._varies(address):
            terms.append((address.args[1], address.attr))
            address = address.args[0]
        base = "ptr(0)" if self._varies(address) else self.ref(address)
        indexes = [(f"bitcast(u64, {self.lanes(address)})", 1)] if self._varies(address) else []
        for index, scale in terms:
            if self._varies(index):
                indexes.append((self.lanes(index), scale))
            else:
                base = f"offset({base}, {self.ref(index)}, {scale})"
        if len(indexes) == 1 and indexes[0][1] > 0:
            return f"{base}, {indexes[0][0]}, {indexes[0][1]}"
        unit = gcd(*(scale for _, scale in indexes))
        # Shared memory is small, so 32 bits hold any index that is anywhere near it.
        wide = "i32" if isinstance(address.attr, Variable) and address.attr.space == "shared" else "i64"
        total = " + ".join(f"convert({wide}, {text}) * {scale // unit}" for text, scale in indexes)
        return f"{base}, {total}, {unit}"

    def _kind(self, access: Op) -> str:
        holder = self.memory.objects.get(access)
        if holder and holder.name == "local":
            return "'private'"
        if holder and ir.is_shared(holder):
            return "'shared'"
        return "'volatile'" if access.attr.volatile else "'global'"

    def _near(self, access: Op) -> int:
        """How many lanes in a row are likely to be close in memory."""
        address, (_, width, row, *_) = access.args[0], self.layout
        is_likely = address in self.analysis.regular or address.name == "param"
        if self.shapes[address].level != LANE or not is_likely or self._kind(access) == "'private'":
            return 0
        return row if row < self.layout.lanes and row in (4, 8) else width

    def _place(self, access: Op) -> str:
        guard, site = self._guard(access)
        # Reading around the lanes takes the object's bounds, whether or not they need checking.
        guard = self.extent(access) if self._near(access) else guard
        address = self._address(access.args[0])
        if guard != "None" and not self.unit.check and self._indexes_its_root(access):
            base, index = access.args[0].args
            address = f"{self.ref(base)}, {self.ref(index)}, {access.args[0].attr}"
        place = f"{address}, {self.mask}, {guard}, {0 if guard == 'None' else self.unit.site(site)}"
        if self.unit.check and site.local_size is None:
            self._observe(access, address, place, self.unit.site(site))
        return place

    def _indexes_its_root(self, access: Op) -> bool:
        """Such an index can be compared with a count that is found once."""
        address, holder = access.args[0], self.memory.objects[access]
        if access.name == "atomic" or self._varies(address) or address.name != "offset" or address.attr <= 0:
            return False
        base, index = address.args
        return base.name == "argument" and base in holder.args and index.name != "const"

    def _observe(self, access: Op, address: str, place: str, site: int) -> None:
        how, mask = self._treatment(access), self.mask
        if how == WRITES:
            # Threads that all write the same value, as to a flag, do not race.
            value, old = access.args[1], f"load({type_name(access.args[1].type)}, 'global', {place})"
            bits = type_name(unsigned_of_size(value.type.size))
            mask = self.fresh("mask")
            self.suite.add(
                f"{mask} = spread(bitcast({bits}, {old}) != bitcast({bits}, {self.lanes(value)})) & {self.mask}"
            )
            self.suite.add(
                f"observe(worker, {address}, ({mask} ^ True) & {self.mask}, {site}, {WRITES | UNCHANGED})"
            )
        self.suite.add(f"observe(worker, {address}, {mask}, {site}, {how})")

    def _treatment(self, access: Op) -> int:
        operation, users = access.attr.operation or access.name, self._users[access]
        how = {"load": NEEDS_VALUE, "store": WRITES, "exch": WRITES}.get(operation, WRITES | NEEDS_VALUE)
        if access.name == "atomic" or access.attr.volatile:
            return how | IS_ATOMIC | ACQUIRES * bool(users)
        # A struct may be copied with fields that were never set, as long as nothing computes with them.
        is_computed = isinstance(access.type, FloatType) and any(
            user.name in ir.ARITHMETIC for user in users if isinstance(user, Op)
        )
        return how & ~NEEDS_VALUE if access.attr.copying and not is_computed else how
