"""Writes the ops that depend on the mask: memory accesses, calls, wavefront operations and faults."""

from collections import defaultdict
from math import gcd

from hip2py.lang.types import FloatType, IntType, void
from hip2py.lang.variables import Variable
from hip2py.lower import ir
from hip2py.lower.abi import ACQUIRES, IS_ATOMIC, NEEDS_VALUE, UNCHANGED, WRITES, Launch, Site, offset_of
from hip2py.lower.analysis import Analysis
from hip2py.lower.builder import unsigned_of_size
from hip2py.lower.emit.text import type_name
from hip2py.lower.emit.unit import Unit
from hip2py.lower.emit.values import ValueEmitter
from hip2py.lower.fields import field_access, joined_stores
from hip2py.lower.ir import Op
from hip2py.lower.private import storage_of, stride_of
from hip2py.lower.roots import offset_chain
from hip2py.lower.shapes import LANE
from hip2py.lower.slots import accessed_type
from hip2py.lower.tables import table_of

ALL = "True"
_PREFETCH_BYTES = 256
_REDUCIBLE = {"add": "add", "sub": "add", "and": "and", "or": "or", "xor": "xor", "min": "min", "max": "max"}


class EffectEmitter(ValueEmitter):
    def __init__(self, analysis: Analysis, unit: Unit, is_kernel: bool) -> None:
        super().__init__(analysis, unit, is_kernel)
        # The lanes that are running. No effect is written where there may be none.
        self.mask = ALL
        # The accesses whose bounds were checked before their loop.
        self.proven: set[Op] = set()
        self._joined = {} if unit.check else joined_stores(analysis.body, self.shapes)
        self._deferred = {} if unit.check else analysis.deferred
        self._copies: dict[Op, str] = {}
        self._users: dict[Op, list[ir.Node]] = defaultdict(list)
        for node in ir.walk(analysis.body):
            for arg in ir.operands(node):
                self._users[arg].append(node)

    def effect(self, op: Op) -> None:
        text = getattr(self, f"_{op.name}")(op)
        if text and op.type is not void and (self._users[op] or op.name == "lookup"):
            self.define(op, text)
        elif text:
            self.suite.add(text)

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

    def _kind(self, access: Op) -> str:
        holder = self.memory.objects.get(access)
        if holder and holder.name == "local":
            return "'private'"
        if holder and ir.is_shared(holder):
            return "'shared'"
        return "'volatile'" if access.attr.volatile else "'global'"

    def _load(self, op: Op) -> str:
        if (field := field_access(op, self.shapes)) and not self.unit.check:
            guard, site = self._guard(op)
            place = f"{self._address(field.record)}, {self.mask}, {guard}, {self.unit.site(site)}"
            return f"load_field({type_name(op.type)}, {field.number}, {self._kind(op)}, {place})"
        self._prefetch(op)
        if table := table_of(op, self.analysis):
            start = self.ref(table.base)
            start = f"offset({start}, {self.ref(table.skipped)}, {op.type.size})" if table.skipped else start
            where = (
                f"{start}, {self.vector(table.index)}, {table.entries}, {self._kind(op)}, {self._place(op)}"
            )
            return f"look_up({type_name(op.type)}, {where})"
        if self.shapes[op.args[0]].level == LANE:
            return f"gather({type_name(op.type)}, {self._near(op)}, {self._kind(op)}, {self._place(op)})"
        return f"load({type_name(op.type)}, {self._kind(op)}, {self._place(op)})"

    def _near(self, access: Op) -> int:
        """How many lanes in a row are likely to be close in memory."""
        address, (_, width, row, *_) = access.args[0], self.layout
        is_likely = address in self.analysis.regular or address.name == "param"
        if self.shapes[address].level != LANE or not is_likely or self._kind(access) == "'private'":
            return 0
        return row if row < self.layout.lanes and row in (4, 8) else width

    def _prefetch(self, access: Op) -> None:
        """A block with many rows makes more streams than the CPU follows. The next blocks continue each row."""
        address, size = access.args[0], accessed_type(access).size
        columns = self.layout.row
        if (
            self.layout.lanes > columns
            and self.shapes[address].stride == size
            and self._kind(access) == "'global'"
        ):
            self.suite.add(
                f"prefetch(offset({self.ref(address)}, {max(2 * columns * size, _PREFETCH_BYTES)}))"
            )

    def _store_fields(self, stores: list[Op]) -> str:
        parts = []
        for store in stores:
            field, (guard, site) = field_access(store, self.shapes), self._guard(store)
            assert field
            parts.append(f"{field.number}, {self.unit.site(site)}, {self.vector(store.args[1])}")
        assert field
        place = f"{self.ref(field.record)}, {self.shapes[field.record].stride}, {self.mask}, {guard}"
        return f"store_fields({self._kind(store)}, {place}, {', '.join(parts)})"

    def _store(self, op: Op) -> str | None:
        if op in self._joined:
            return self._store_fields(self._joined[op]) if self._joined[op] else None
        address, value = op.args
        self._prefetch(op)
        if self._varies(address):
            text = self.vector(value)
        else:
            text = f"last_lane({self.lanes(value)}, {self.mask})" if self._varies(value) else self.ref(value)
        if self.shapes[address].level == LANE:
            return f"scatter({text}, {self._near(op)}, {self._kind(op)}, {self._place(op)})"
        return f"store({text}, {self._kind(op)}, {self._place(op)})"

    def _copy_for(self, addition: Op) -> str:
        holder = self.memory.objects[addition]
        if holder not in self._copies:
            own, *others = map(self.extent, [addition, *self._deferred[addition]])
            apart = f"lies_apart({', '.join([own, *others])})"
            self._copies[holder] = self.once(
                f"defer({len(self._copies)}, {type_name(addition.type)}, {own}, {apart})"
            )
        return self._copies[holder]

    def _atomic(self, op: Op) -> str:
        operation, (address, *values) = op.attr.operation, op.args
        start = f"add_later({self._copy_for(op)}, " if op in self._deferred else "atomic("
        head = f"{start}{type_name(op.type)}, {operation!r}, {self._kind(op)}, {self._place(op)}"
        if not self._varies(op):
            return f"{head}, {', '.join(map(self.ref, values))})"
        exact = isinstance(op.type, IntType) or (isinstance(op.type, FloatType) and op.type.bits > 16)
        if not self._varies(address) and operation in _REDUCIBLE and exact:
            # The lanes combine their values first, and the group makes one atomic operation.
            total = f"reduce({_REDUCIBLE[operation]!r}, {self.vector(values[0])}, {self.mask})"
            if not self._users[op]:
                return f"{head}, {total})"
            if operation == "add" and isinstance(op.type, IntType):
                return f"{head}, {total}) + sum_before({self.vector(values[0])}, {self.mask})"
        return f"{head}, {', '.join(map(self.vector, values))})"

    def _ballot(self, op: Op) -> str:
        return f"ballot({self.vector(op.args[0])} & {self.mask}, {self.layout.warp_size})"

    def _read_lane(self, op: Op) -> str:
        value, lane = op.args
        source = self.vector(lane) if self._varies(op) else self.ref(lane)
        return f"read_lane({self.vector(value)}, {source}, {self.mask}, {self.layout.warp_size})"

    def _read_first_lane(self, op: Op) -> str:
        value = op.args[0]
        return f"first_lane({self.lanes(value)}, {self.mask})" if self._varies(value) else self.ref(value)

    def _c_call(self, op: Op, symbol: str, fixed: int | None, *leading: str) -> str:
        head = f"{type_name(op.type)}, {symbol!r}, {fixed}"
        if self._varies(op):
            return f"call_for_each_lane({', '.join([head, self.mask, *leading, *map(self.lanes, op.args)])})"
        return f"call({', '.join([head, *leading, *map(self.ref, op.args)])})"

    def _extern(self, op: Op) -> str:
        self.unit.externs.setdefault(op.attr.symbol, op.location)
        return self._c_call(op, op.attr.symbol, op.attr.fixed)

    def _malloc(self, op: Op) -> str:
        self.unit.uses_heap = True
        return self._c_call(op, "hip2py_malloc", None)

    def _free(self, op: Op) -> str:
        self.unit.uses_heap = True
        site = self.unit.site(Site("invalid-free", op.location))
        return self._c_call(op, "hip2py_free", None, "worker", f"i32({site})")

    def _call_pointer(self, op: Op) -> str:
        target, *args = map(self.ref, op.args)
        return f"call({', '.join([type_name(op.type), target, 'None', *args])})"

    def _call(self, op: Op) -> str:
        name = self.unit.name(op.attr)
        if self.unit.native:
            return f"{name}({', '.join(map(self.ref, op.args))})"
        site = self.unit.site(
            Site("stack-overflow", op.location, text=f"the calls to {op.attr.name} never end")
        )
        self.suite.add(f"check_stack(worker, {name}_stack, {site}, {self.mask})")
        mask = (
            []
            if self.layout.width == 1
            else [f"spread({self.mask})" if self.mask != ALL else "spread(boolean(1))"]
        )
        return f"{name}({', '.join(['worker', *mask, *map(self.vector, op.args)])})"

    def _fault(self, op: Op) -> str:
        if self.unit.native:
            return "call(void, 'abort', None)"
        return f"fail(worker, {self.unit.site(Site(op.attr.kind, op.location, text=op.attr.message))}, {self.mask})"

    def _clock64(self, op: Op) -> str:
        return "clock()"

    def _threadfence(self, op: Op) -> str:
        return "fence()"

    def _pause(self, op: Op) -> str:
        return "relax()"

    def _declare(self, op: Op) -> None:
        pass

    # The lanes of a group are always in step.
    _syncwarp = _declare
