"""Writes control flow: Python's own where threads agree, and masks where they may not."""

from dataclasses import dataclass

from hip2py.errors import Hip2pyError
from hip2py.lower import ir
from hip2py.lower.abi import AT_BARRIER, AT_GRID_BARRIER, POLLING, Site, Worker, offset_of
from hip2py.lower.analysis import Analysis
from hip2py.lower.emit.effects import EffectEmitter
from hip2py.lower.emit.places import ALL
from hip2py.lower.emit.text import Suite
from hip2py.lower.emit.unit import Unit
from hip2py.lower.emit.values import MASK, Region
from hip2py.lower.ir import Block, Body, Exit, If, Loop, Node, Op, Register
from hip2py.lower.shapes import BLOCK, GROUP, LANE, Escapes

# Python allows 100 levels of indentation and 20 of loops.
_DEEPEST_GUARD = 30
_DEEPEST_SUITE = 95
_DEEPEST_LOOP = 18
_MOST_PREDICATED = 16


@dataclass
class Join:
    """Where paths meet. It records who arrived only if some may have gone elsewhere."""

    # Whether any thread arrived.
    flag: str | None = None
    # Which lanes arrived: in a variable, or for a wide construct in a slot for each group.
    mask: str | None = None
    slot: int | None = None


class ControlEmitter(EffectEmitter):
    def __init__(self, analysis: Analysis, unit: Unit, is_kernel: bool) -> None:
        super().__init__(analysis, unit, is_kernel)
        self._polling = analysis.polling
        self._joins: dict[Block, Join] = {}
        self._registers: dict[Register, str] = {}
        self._register_slots: dict[Register, int] = {}
        self._owned: dict[Node, list[Register]] = {}
        for register in self.shapes.registers:
            self._owned.setdefault(register.owner, []).append(register)
        # The slot that holds each group's mask between regions, or None while all lanes run.
        self._wide_mask: int | None = None

    def write(self) -> None:
        self._body(self.analysis.body, Join())

    def _body(self, body: Body, end: Join, last: str | None = None) -> None:
        """`last` is a line for the threads that reach the end."""
        suite, mask = self.suite, self.mask
        if suite.depth > _DEEPEST_SUITE:
            raise Hip2pyError(
                "branches are nested too deeply", next((op.location for op in ir.ops(body)), None)
            )
        # What follows an exit is guarded. Deep down, the guards stand side by side in `flat` instead of
        # nesting, and each join is set up `before` the guard that may skip it.
        flat: Suite | None = None
        before: Suite | None = None
        for node in body:
            if isinstance(node, Op):
                self._op(node)
            elif isinstance(node, Exit):
                end, last = self._joins[node.target], None
            elif isinstance(node, Loop):
                self._loop(node)
                break
            elif before is None and (guard := self._early_exit(node)):
                self.suite = self.suite.open(guard)
            else:
                join = self._new_join(self.shapes.escapes[node], before or self.suite)
                self._branch(node, join)
                if join.flag or join.mask:
                    if self.suite.depth >= _DEEPEST_GUARD:
                        self.suite = flat = flat or self.suite
                        before = flat.placeholder()
                    self.mask = join.mask or self.mask
                    self.suite = self.suite.open(f"if {join.flag or f'any_lane({join.mask})'}:")
        else:
            self._arrive(end)
            if last:
                self.suite.add(last.replace("MASK", self._mask_vector()))
        self.suite, self.mask = suite, mask

    def _new_join(self, escapes: Escapes, suite: Suite, wide: bool = False) -> Join:
        if not escapes:
            return Join()
        level = max(escapes.values())
        if level == LANE and not wide:
            join = Join(mask=self.fresh("mask"))
            suite.add(f"{join.mask} = {self.zero(MASK[0])}")
            return join
        join = Join(flag=self.fresh("reached"))
        suite.add(f"{join.flag} = boolean(0)")
        if wide and level >= GROUP:
            join.slot = self.new_slot(*MASK)
            suite.add(f"clear_masks({self.scratch}, {join.slot}, {self.layout.groups})")
        return join

    def _mask_vector(self) -> str:
        return "spread(boolean(1))" if self.mask == ALL else self.mask

    def _arrive(self, join: Join) -> None:
        if join.mask:
            self.suite.add(f"{join.mask} = {join.mask} | {self.mask}")
        elif join.slot is not None:
            self._open_region()
            self.suite.add(self.save(join.slot, f"{self.restore(*MASK, join.slot)} | {self.mask}"))
            self.suite.add(f"{join.flag} = {join.flag} | any_lane({self._mask_vector()})")
        elif join.flag:
            at_top = self.region is None or self.suite is self.region.body
            (self.outer if at_top and self.wide else self.suite).add(f"{join.flag} = boolean(1)")

    def _narrowed(self, condition: Op, holds: bool) -> tuple[str, str]:
        """The mask of the lanes in which a condition holds, or fails, and a test for whether there is one."""
        name = test = self.lanes(condition) if holds else f"({self.lanes(condition)} ^ True)"
        if self.mask != ALL or not test.isidentifier():
            name = self.fresh("mask")
            self.suite.add(f"{name} = {test}" if self.mask == ALL else f"{name} = {self.mask} & {test}")
        return name, (self.mask == ALL and self._in_an_end_lane(condition, holds)) or f"any_lane({name})"

    def _in_an_end_lane(self, condition: Op, holds: bool) -> str | None:
        """A comparison of a linear value, such as `t < n`, holds in some lane only if it does in one at an end."""
        if condition.name not in ("lt", "le") or any(
            self.shapes[arg].level == LANE for arg in condition.args
        ):
            return None
        strides = [self.shapes[arg].stride for arg in condition.args]
        if not all(self.shapes.extends_linearly(arg) for arg in condition.args if self.shapes[arg].stride):
            return None
        lane = 0 if (strides[0] > strides[1]) == holds else self.layout.width - 1
        x, y = (
            f"({self.ref(arg)} + {stride * lane})"
            for arg, stride in zip(condition.args, strides, strict=True)
        )
        is_strict = condition.name == "lt"
        return f"{x} {'<' if is_strict else '<='} {y}" if holds else f"{y} {'<=' if is_strict else '<'} {x}"

    def _early_exit(self, node: If | Block) -> str | None:
        """Write `if c: leave`, which needs no join, and return the header for what follows."""
        if not isinstance(node, If) or node.orelse or not node.then or not isinstance(node.then[-1], Exit):
            return None
        if self.suite.depth >= _DEEPEST_GUARD:
            return None
        if self.shapes.divergence[node] != LANE:
            self._arm(f"if {self.ref(node.condition)}:", node.then, Join(), self.mask)
            return "else:"
        self._masked_arm(node, True, Join())
        self.mask, some = self._narrowed(node.condition, False)
        return f"if {some}:"

    def _branch(self, node: If | Block, join: Join) -> None:
        for register in self._owned.get(node, ()):
            if self._is_blended(register):
                self.suite.add(f"{self._register(register)} = {self.zero(register.type)}")
        if isinstance(node, Block):
            self._joins[node] = join
            self._body(node.body, join)
        elif self.shapes.divergence[node] == LANE:
            for arm, holds in ((node.then, True), (node.orelse, False)):
                if arm or join.mask:
                    self._masked_arm(node, holds, join)
        else:
            self._arm(f"if {self.ref(node.condition)}:", node.then, join, self.mask)
            self._arm("else:", node.orelse, join, self.mask)

    def _masked_arm(self, node: If, holds: bool, join: Join) -> None:
        """A short arm with no effects runs even for no lanes: that costs less than a branch."""
        arm, (mask, some) = node.then if holds else node.orelse, self._narrowed(node.condition, holds)
        work = [part for part in arm if not isinstance(part, Exit) and getattr(part, "name", "") != "set"]
        harmless = all(isinstance(op, Op) and op.name in ir.PURE - {"div", "rem", "sqrt"} for op in work)
        self._arm(None if harmless and len(work) <= _MOST_PREDICATED else f"if {some}:", arm, join, mask)

    def _arm(self, header: str | None, arm: Body, join: Join, mask: str) -> None:
        outer = self.suite, self.mask
        self.suite, self.mask = self.suite.open(header) if header else self.suite.placeholder(), mask
        self._body(arm, join)
        self.suite, self.mask = outer

    def _loop(self, loop: Loop) -> None:
        again = "continue"
        if LANE in self.shapes.escapes[loop].values():
            mask = self.fresh("mask")
            self.suite.add(f"{mask} = {self._mask_vector()}")
            self.mask, again = mask, f"{mask} = MASK; continue"
        repeated = self._enter_loop(loop)
        self._body(loop.body, Join(), f"{self._wait(loop)}{again}")
        self._leave_loop(repeated)

    def _enter_loop(self, loop: Loop) -> Suite:
        self.open_loops += 1
        if self.open_loops > _DEEPEST_LOOP:
            raise Hip2pyError(
                f"with calls inlined, loops are nested more than {_DEEPEST_LOOP} deep", loop.location
            )
        if loop in self._polling:
            self.unit.polls = True
            if not self.analysis.takes_turns:
                self.suite.add(f"write(worker, {offset_of(Worker, 'spins')}, u64(0))")
        self.suite = self.suite.open("while True:")
        return self.suite

    def _wait(self, loop: Loop) -> str:
        if loop not in self._polling:
            return ""
        return (
            f"suspend(worker, {POLLING}); "
            if self.analysis.takes_turns
            else "call(void, 'hip2py_wait', None, worker); "
        )

    def _leave_loop(self, repeated: Suite) -> None:
        repeated.add("break")
        self.open_loops -= 1

    def _op(self, op: Op) -> None:
        if op.name == "offset" and self.shapes[op].level == LANE:
            # An access takes such an address apart, so it is written only where it is used whole.
            return
        if op.name in ir.PURE:
            outside = self._at_region_top() and all(map(self.is_outside, op.args))
            self.define(op, self.pure(op), outside)
        elif op.name == "get":
            self._get(op)
        elif op.name == "set":
            self._set(op.attr, op.args[0])
        elif op.name == "return":
            self.suite.add(f"result = {self.vector(op.args[0])}")
        elif op.name in ir.BARRIERS:
            self._barrier(op)
        elif (
            op.name == "lookup"
            and op.args[0].name != "argument"
            and self._at_region_top()
            and self._is_common(op.args[0])
        ):
            self.define(op, f"lookup(worker, {self.ref(op.args[0])})", outside=True)
        elif op.name == "load" and self._can_read_once(op):
            inner = self.suite, self.mask
            self.suite, self.mask = self.outer, ALL
            self.define(op, self._load(op), outside=True)
            self.suite, self.mask = inner
        else:
            if self.region and ir.has_effect(op) and op.name != "declare":
                self.region.has_effects = True
            self.effect(op)

    def _can_read_once(self, load: Op) -> bool:
        """Besides being faster, this keeps `sync; x = s[0]; s[wave] = y` working, as it does on a GPU,
        where every wavefront reads long before another writes."""
        if not self.region or self.region.has_effects or self.unit.check or not self._at_region_top():
            return False
        return (
            self.shapes[load].level == BLOCK
            and self._is_common(load.args[0])
            and self.is_outside(self.memory.objects[load])
        )

    def _is_common(self, op: Op) -> bool:
        return self.shapes[op].spread == BLOCK and self.is_outside(op)

    def _at_region_top(self) -> bool:
        return self.region is not None and self.suite is self.region.body

    def _register(self, register: Register) -> str:
        if register not in self._registers:
            self._registers[register] = self.fresh("r")
        return self._registers[register]

    def _slot(self, register: Register) -> int | None:
        shape = self.shapes.registers[register]
        if register.owner in self.wide and shape.level != BLOCK and register not in self._register_slots:
            self._register_slots[register] = self.new_slot(register.type, shape)
        return self._register_slots.get(register)

    def _is_blended(self, register: Register) -> bool:
        """Whether a `set` must keep what other lanes put there."""
        return self.shapes.divergence.get(register.owner) == LANE and register not in self.shapes.set_once

    def _get(self, op: Op) -> None:
        slot = self._slot(op.attr)
        if slot is None:
            self.define(op, self._register(op.attr), outside=op.attr.owner in self.wide)
        else:
            self.define_saved(op, slot)

    def _set(self, register: Register, value: Op) -> None:
        shape, slot = self.shapes.registers[register], self._slot(register)
        text = self.shaped(value, shape)
        if self._is_blended(register) and self.mask != ALL:
            old = self._register(register) if slot is None else self.restore(register.type, shape, slot)
            text = f"select({self.mask}, {text}, {old})"
        if slot is not None:
            self.suite.add(self.save(slot, text))
        else:
            outside = register.owner in self.wide and self._at_region_top() and self.is_outside(value)
            (self.outer if outside else self.suite).add(f"{self._register(register)} = {text}")

    def _barrier(self, op: Op) -> None:
        self.unit.polls |= op.name == "grid_sync"
        if self.unit.check and self.layout.width <= 64:
            site = self.unit.site(Site("barrier", op.location))
            self._open_region()
            lanes = f"ballot({self._mask_vector()}, 64)"
            self.suite.add(
                f"call(void, 'hip2py_arrive', None, worker, i32({site}), {lanes}, i32({op.name == 'grid_sync'}))"
            )
        if self.analysis.takes_turns:
            return self._suspend_at(op)
        if op.name == "count":
            self.alias(op, total := self.fresh())
            self.outer.add(f"{total} = i32(0)")
            self._open_region()
            self.suite.add(f"{total} = {total} + {self._count(op)}")
        self._close_region()
        if op.name == "grid_sync":
            self.suite.add("call(void, 'hip2py_grid_sync', None, worker)")

    def _count(self, op: Op) -> str:
        return f"count_lanes({self.vector(op.args[0])} & {self.mask})"

    def _suspend_at(self, op: Op) -> None:
        counting, counted = offset_of(Worker, "counting"), offset_of(Worker, "counted")
        if op.name == "count":
            self.suite.add(f"write(worker, {counting}, read(i32, worker, {counting}) + {self._count(op)})")
        self.suite.add(f"suspend(worker, {AT_GRID_BARRIER if op.name == 'grid_sync' else AT_BARRIER})")
        if op.name == "count":
            self.define(op, f"read(i32, worker, {counted})")

    def _open_region(self) -> None:
        if self.region or not self.is_kernel or self.layout.groups == 1:
            return
        self._between = self.suite
        prelude, loop = self.suite.placeholder(), self.suite.placeholder()
        loop.add("group = u32(0)")
        turn = inner = loop.open(f"while group < {self.groups}:")
        self.mask = ALL
        if self._wide_mask is not None:
            self.mask = self.fresh("mask")
            turn.add(f"{self.mask} = {self.restore(*MASK, self._wide_mask)}")
            inner = turn.open(f"if any_lane({self.mask}):")
        inner.add(f"write(worker, {offset_of(Worker, 'group')}, group)")
        self.region = Region(prelude, loop, inner.placeholder(), inner.placeholder())
        turn.add("group = group + 1")
        self.suite = self.region.body

    def _close_region(self) -> None:
        if self.region:
            if self.region.body.is_empty():
                self.region.loop.items.clear()
            self.region, self.suite = None, self._between
