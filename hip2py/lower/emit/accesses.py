"""Writes loads, stores and atomics, each as the cheapest lane operation that its addresses allow."""

from collections.abc import Iterable

from hip2py.lang.types import FloatType, IntType
from hip2py.lower.analysis import Analysis
from hip2py.lower.emit.places import PlaceEmitter
from hip2py.lower.emit.text import type_name
from hip2py.lower.emit.unit import Unit
from hip2py.lower.fields import field_access, joined_stores
from hip2py.lower.ir import Op
from hip2py.lower.shapes import LANE
from hip2py.lower.slots import accessed_type
from hip2py.lower.tables import table_of

_LINE_BYTES = 64
# How many bytes ahead to prefetch.
_AHEAD_IN_A_ROW, _AHEAD_IN_A_STREAM = 256, 4096
_REDUCIBLE = {"add": "add", "sub": "add", "and": "and", "or": "or", "xor": "xor", "min": "min", "max": "max"}


class AccessEmitter(PlaceEmitter):
    def __init__(self, analysis: Analysis, unit: Unit, is_kernel: bool) -> None:
        super().__init__(analysis, unit, is_kernel)
        self._joined = {} if unit.check else joined_stores(analysis.body, self.shapes)
        self._deferred = {} if unit.check else analysis.deferred
        self._copies: dict[Op, str] = {}
        self.open_loops = 0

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
                f"{start}, {self.vector(table.entry)}, {table.entries}, {self._kind(op)}, {self._place(op)}"
            )
            return f"look_up({type_name(op.type)}, {where})"
        if self.shapes[op.args[0]].level == LANE:
            return f"gather({type_name(op.type)}, {self._near(op)}, {self._kind(op)}, {self._place(op)})"
        return f"load({type_name(op.type)}, {self._kind(op)}, {self._place(op)})"

    def _prefetch(self, access: Op) -> None:
        address, size, layout = access.args[0], accessed_type(access).size, self.layout
        if self.shapes[address].stride != size or self._kind(access) != "'global'":
            return
        distances: Iterable[int] = ()
        if layout.lanes > layout.row:
            # Many rows make more streams than the CPU follows. The next blocks continue each row.
            distances = [max(2 * layout.row * size, _AHEAD_IN_A_ROW)]
        elif access.name == "load" and not self.open_loops:
            # What is read once is likely to come from memory, and the next blocks read on from it.
            distances = range(_AHEAD_IN_A_STREAM, _AHEAD_IN_A_STREAM + size * layout.width, _LINE_BYTES)
        for distance in distances:
            self.suite.add(f"prefetch(offset({self.ref(address)}, {distance}))")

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
