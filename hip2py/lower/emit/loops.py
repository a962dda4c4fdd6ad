"""Writes innermost loops, with what their courses show: bounds are checked once, and rows are read in tiles."""

from collections import defaultdict
from typing import NamedTuple

from hip2py.lower import ir
from hip2py.lower.analysis import Analysis
from hip2py.lower.emit.control import ControlEmitter
from hip2py.lower.emit.text import type_name
from hip2py.lower.emit.unit import Unit
from hip2py.lower.ir import Loop, Op
from hip2py.lower.loops import Course
from hip2py.lower.rows import MOST_TILE_BYTES, Row, row_of
from hip2py.lower.slots import accessed_type

# A loop is written twice to have its bounds checked once, so it must be short.
_MOST_COPIED_OPS = 60
# Times any count of turns, this is far from overflowing.
_LONGEST_STEP = 1 << 20


class _Tile(NamedTuple):
    # The names of its words and of its state.
    storage: str
    # The loads that share it, in order.
    rows: dict[Op, Row]


class LoopEmitter(ControlEmitter):
    def __init__(self, analysis: Analysis, unit: Unit, is_kernel: bool) -> None:
        super().__init__(analysis, unit, is_kernel)
        self._tiles: dict[Op, _Tile] = {}
        # The loads that were made before their loop.
        self._kept: set[Op] = set()

    def _loop(self, loop: Loop) -> None:
        course = self.analysis.courses.get(loop)
        if course is None or self.unit.check:
            return super()._loop(loop)
        self._start_tiles(loop, course)
        provable = self._provable(course)
        if not provable:
            return super()._loop(loop)
        test, outer = self._whole_course_fits(course, provable), (self.suite, self.mask)
        for header, proven in ((f"if {test}:", provable), ("else:", [])):
            self.suite, self.mask = outer[0].open(header), outer[1]
            self.proven, self._kept = set(proven), set(course.repeated_loads if proven else ())
            super()._loop(loop)

    def _op(self, op: Op) -> None:
        if op not in self._kept:
            super()._op(op)

    def _provable(self, course: Course) -> list[Op]:
        """The accesses that are within their objects throughout, if they are at both ends."""
        count = course.count
        if self.layout.width > 1 or not count or len(course.ops) > _MOST_COPIED_OPS:
            return []
        return [
            op
            for op in course.ops
            if op.name in ir.ACCESSES
            and abs(course.step(op.args[0]) or 0) in range(1, _LONGEST_STEP)
            and self.memory.objects[op] not in course
            and self._guard(op)[0] != "None"
        ]

    def _whole_course_fits(self, course: Course, accesses: list[Op]) -> str:
        assert course.count
        counter, end, is_inclusive = course.count
        addresses = [access.args[0] for access in accesses]
        for op in course.needed_for([counter, end, *addresses, *course.repeated_loads]):
            self._op(op)
        turns = self.fresh("turns")
        bounds = f"{self.ref(counter)}, {self.ref(end)}, {course.step(counter)}, {is_inclusive}"
        self.suite.add(f"{turns} = count_turns({bounds})")
        tests = [self._are_undisturbed(course, [])]
        for access, address in zip(accesses, addresses, strict=True):
            walk = f"{self.ref(address)}, {course.step(address)}, {turns}, {accessed_type(access).size}"
            tests.append(f"walk_fits({self.extent(access)}, {walk})")
        return " & ".join(tests)

    def _are_undisturbed(self, course: Course, loads: list[Op]) -> str:
        """Whether no store of the loop can change what these loads read, or what its steps rest on."""
        groups = [[load, *(course.rivals(load) or ())] for load in (*loads, *course.repeated_loads)]
        tests = [f"lies_apart({', '.join(map(self.extent, group))})" for group in groups if len(group) > 1]
        return " & ".join(tests) or "boolean(1)"

    def _start_tiles(self, loop: Loop, course: Course) -> None:
        sharing: dict[tuple[Op, int], dict[Op, Row]] = defaultdict(dict)
        for node in loop.body:
            if isinstance(node, Op) and (row := row_of(node, course, self.analysis)):
                sharing[row.address, row.unit][node] = row
        for rows in sharing.values():
            words, state = self.stack(MOST_TILE_BYTES * self.layout.width, 64), self.stack(16, 8)
            self.suite.add(f"empty_tile({state}, {self._are_undisturbed(course, list(rows)[:1])})")
            self._tiles |= dict.fromkeys(rows, _Tile(f"{words}, {state}", rows))

    def _load(self, op: Op) -> str:
        if op not in self._tiles:
            return super()._load(op)
        (storage, rows), kind = self._tiles[op], self._kind(op)
        row = rows[op]
        if op is next(iter(rows)):
            reach = max(each.offset + load.type.size for load, each in rows.items())
            where = f"{kind}, {self._address(row.address)}, {self.mask}, {self.extent(op)}, 0"
            self.suite.add(f"advance_tile({storage}, {row.unit}, {row.step}, {reach}, {where})")
        return f"load_tiled({type_name(op.type)}, {storage}, {row.offset}, {kind}, {self._place(op)})"
