"""What is known of an innermost loop before it starts: how its values move, and when it ends."""

from typing import NamedTuple

from hip2py.lang.types import IntType, boolean
from hip2py.lower import ir
from hip2py.lower.fold import linear_change
from hip2py.lower.ir import Body, Exit, If, Loop, Op, Register, ptr
from hip2py.lower.private import Memory


class Count(NamedTuple):
    """The loop goes on while `counter < end`, or `<=` if it is inclusive."""

    counter: Op
    end: Op
    is_inclusive: bool


class Course:
    def __init__(self, loop: Loop, memory: Memory) -> None:
        self._memory = memory
        self.ops = list(ir.ops(loop.body))
        self._inside = set(self.ops)
        effects = [op for op in self.ops if ir.has_effect(op) and op.name not in ("declare", "fault")]
        # None if the loop may change memory in other ways than by these.
        self.stores = effects if all(op.name == "store" and not op.attr.volatile for op in effects) else None
        # The loads before the first test whose address stays the same. They count as unchanging, which
        # holds if `rivals` are in other objects.
        self.repeated_loads: list[Op] = []
        self._steps: dict[Op, int] = {}
        test = next((node for node in loop.body if not isinstance(node, Op) or ir.has_effect(node)), None)
        self._find_steps(loop, set(loop.body[: loop.body.index(test)] if test else ()))
        self.count = self._count(test) if isinstance(test, If) else None

    def __contains__(self, op: Op) -> bool:
        return op in self._inside

    def step(self, op: Op) -> int | None:
        """How much a value grows from each turn to the next, if that is a constant."""
        return self._steps.get(op) if op in self._inside else 0

    def rivals(self, load: Op) -> list[Op] | None:
        """The stores that may be to a load's object, which only the launch can tell. None if one is."""
        objects = self._memory.objects
        if self.stores is None or objects[load] in self._inside:
            return None
        rivals = {}
        for store in self.stores:
            holder = objects[store]
            if holder is objects[load] or holder in self._inside:
                return None
            if holder.name != "local" or holder.attr[0] in self._memory.escaping:
                rivals[holder] = store
        return list(rivals.values())

    def needed_for(self, values: list[Op]) -> list[Op]:
        """The loop's own ops that these values are made from, in order."""
        needed = set(values)
        for op in reversed(self.ops):
            if op in needed:
                needed.update(op.args)
        return [op for op in self.ops if op in needed]

    def _find_steps(self, loop: Loop, opening: set[ir.Node]) -> None:
        following: dict[Register, Op] = {
            op.attr: op.args[0] for op in self.ops if op.name == "set" and op.attr.owner is loop
        }
        for op in self.ops:
            if op.name == "get":
                step = _increase(op, following[op.attr]) if op.attr in following else None
            elif op.name == "load" and op in opening and self.step(op.args[0]) == 0:
                step = None if self.rivals(op) is None else 0
                self.repeated_loads += [op] * (step == 0)
            else:
                step = self._step_of_result(op) if op.name in ir.PURE else None
            if step is not None:
                self._steps[op] = step

    def _step_of_result(self, op: Op) -> int | None:
        x, y = self.step(op.args[0]), self.step(op.args[-1])
        if all(self.step(arg) == 0 for arg in op.args):
            return 0
        if x is None or y is None or not _is_index(op):
            return None
        return x if op.name == "convert" else linear_change(op, x, y)

    def _count(self, test: If) -> Count | None:
        condition = test.condition
        if not test.then or not isinstance(test.then[-1], Exit):
            return None
        if (
            condition.name == "xor"
            and condition.args[1] is ir.TRUE
            and condition.args[0].name in ("lt", "le")
        ):
            count = Count(
                condition.args[0].args[0], condition.args[0].args[1], condition.args[0].name == "le"
            )
        elif condition.name in ("lt", "le"):
            count = Count(condition.args[1], condition.args[0], condition.name == "lt")
        else:
            return None
        return count if (self.step(count.counter) or 0) > 0 and self.step(count.end) == 0 else None


def _is_index(op: Op) -> bool:
    """Narrower integers wrap too soon to be followed."""
    return op.type is ptr or (
        isinstance(op.type, IntType) and op.type is not boolean and op.type.size in (4, 8)
    )


def _increase(value: Op, following: Op) -> int | None:
    if following is value:
        return 0
    is_sum = following.name in ("add", "offset") and following.args[0] is value
    return (
        int(following.args[1].attr)
        if is_sum and following.args[1].name == "const" and _is_index(value)
        else None
    )


def innermost_courses(body: Body, memory: Memory) -> dict[Loop, Course]:
    courses: dict[Loop, Course] = {}

    def has_loop(nodes: Body) -> bool:
        found = False
        for node in nodes:
            nested = any([has_loop(inner) for inner in ir.bodies(node)])
            if isinstance(node, Loop) and not nested:
                courses[node] = Course(node, memory)
            found |= nested or isinstance(node, Loop)
        return found

    has_loop(body)
    return courses
