"""Copies a procedure while it inlines calls, folds constants and keeps locals in registers."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hip2py.errors import Location
from hip2py.lang.types import boolean, void
from hip2py.lower import ir, slots
from hip2py.lower.builder import Builder, chooses_local
from hip2py.lower.ir import Block, Body, Exit, If, Local, Loop, Op, Register, const
from hip2py.lower.slots import Plan, Slot

Variable = Slot | Register
# The value of each variable at some point, or None where it has none yet.
State = dict[Variable, Op | None]
# Returns what stands for an op in the copy, or None to copy it as it is.
Hook = Callable[[Builder, Op], Op | None]

_SLOW = {"div", "rem", "sqrt"}
_MOST_SPECULATED = 8


class Source:
    """A body to copy, and what need be found only once however often it is inlined."""

    def __init__(self, body: Body, plan: Plan, unrolled: Mapping[Loop, int] | None = None) -> None:
        self.body = body
        self.plan = plan
        # The loops to write out, and how many turns each takes.
        self.unrolled = unrolled or {}
        # Dicts serve as ordered sets, so that the output is the same on every run.
        self.written: dict[ir.Node, dict[Variable, None]] = {}
        self.variables = self._find_writes(body)

    def slots_of(self, op: Op) -> list[Slot] | None:
        if op.args[0].name != "local" or op.args[0].attr[0] not in self.plan:
            return None
        local, offset = op.args[0].attr
        size = local.size if op.name == "declare" else slots.accessed_type(op).size
        return slots.slots_under(self.plan[local], offset, size)

    def _find_writes(self, body: Body) -> dict[Variable, None]:
        written: dict[Variable, None] = {}
        for node in body:
            if type(node) is Op:
                if node.name == "set":
                    written[node.attr] = None
                elif node.name in ("store", "declare"):
                    written.update(dict.fromkeys(self.slots_of(node) or ()))
            elif type(node) is not Exit:
                inner = self.written[node] = {}
                for part in ir.bodies(node):
                    inner.update(self._find_writes(part))
                written.update(inner)
                for variable in inner:
                    if type(variable) is Register and variable.owner is node:
                        del written[variable]
        return written


@dataclass
class _Frame:
    source: Source
    parameters: Sequence[Op] | None
    caller: Location | None
    values: dict[Op, Op] = field(default_factory=dict)
    locals: dict[Local, Local] = field(default_factory=dict)
    state: State = field(default_factory=dict)
    # For each open block: its copy, and the body and state of every exit so far.
    arrivals: dict[Block, tuple[Block, list[tuple[Body, State]]]] = field(default_factory=dict)
    result: Op | None = None


class Rebuilder:
    def __init__(
        self, hook: Hook, source_of: Callable[[ir.Procedure], Source], outlined: Container[ir.Procedure]
    ) -> None:
        self._hook = hook
        self._source_of = source_of
        self._outlined = outlined
        # Whether another pass could simplify what this one left.
        self.unfinished = False

    def run(self, source: Source, location: Location | None) -> Body:
        body: Body = []
        self._build = Builder(body)
        self._frame = _Frame(source, None, location)
        self._copy_body(source.body)
        return body

    def _value(self, op: Op) -> Op:
        frame = self._frame
        if op.name not in ir.FLOATING:
            return frame.values[op]
        if op.name == "const":
            return op
        if frame.parameters is not None and op.name == "param":
            return frame.parameters[int(op.attr)]
        if frame.parameters is not None and op.name == "local":
            local, offset = op.attr
            if local not in frame.locals:
                frame.locals[local] = replace(local, location=local.location or frame.caller)
            return ir.local_address(frame.locals[local], offset)
        return self._hook(self._build, op) or op

    def _copy_body(self, body: Body) -> bool:
        """Returns whether control can reach its end."""
        for node in body:
            if type(node) is Op:
                continues = self._copy_op(node)
            elif type(node) is If:
                continues = self._copy_if(node)
            elif type(node) is Block:
                continues = self._copy_block(node)
            elif type(node) is Loop:
                continues = self._copy_loop(node)
            elif type(node) is Exit:
                target, arrivals = self._frame.arrivals[node.target]
                self._build.body.append(Exit(target))
                arrivals.append((self._build.body, self._snapshot(node.target)))
                continues = False
            else:
                raise TypeError(node)
            if not continues:
                return False
        return True

    def _copy_op(self, op: Op) -> bool:
        frame, build, name = self._frame, self._build, op.name
        build.location = op.location or frame.caller
        if name in ("load", "store", "declare") and (held := frame.source.slots_of(op)) is not None:
            self._use_slots(op, held)
            return True
        args = [self._value(arg) for arg in op.args]
        if name in ir.PURE:
            frame.values[op] = build.pure(name, op.type, *args, attr=op.attr)
        elif name == "get":
            frame.values[op] = frame.state.get(op.attr) or const(op.type, 0)
        elif name == "set":
            frame.state[op.attr] = args[0]
        elif name == "call" and op.attr not in self._outlined:
            return self._inline(op, args)
        elif name == "return" and frame.parameters is not None:
            frame.result = args[0]
        else:
            frame.values[op] = self._effect(op, args)
        return True

    def _use_slots(self, op: Op, held: list[Slot]) -> None:
        state = self._frame.state
        if op.name == "load":
            values = [state.get(slot) or const(slot.type, 0) for slot in held]
            self._frame.values[op] = slots.join_pieces(self._build, held, values, op.type)
        elif op.name == "store":
            state.update(zip(held, slots.cut_pieces(self._build, held, self._value(op.args[1])), strict=True))
        else:
            state.update(dict.fromkeys(held))

    def _effect(self, op: Op, args: list[Op]) -> Op:
        build = self._build
        if op.name in ("load", "store") and chooses_local(args[0]):
            # An access in each arm leaves the locals' addresses constant.
            branch = If(args[0].args[0])
            result = Register(op.type, branch)
            build.body.append(branch)
            for body, address in zip(ir.bodies(branch), args[0].args[1:], strict=True):
                with build.inside(body):
                    value = self._effect(op, [address, *args[1:]])
                    if op.name == "load":
                        build.effect("set", void, value, attr=result)
            return build.effect("get", op.type, attr=result)
        copy = Op(op.name, op.type, args, op.attr, build.location)
        return self._hook(build, copy) or build.add_copy(copy)

    def _inline(self, call: Op, args: list[Op]) -> bool:
        caller, source = self._frame, self._source_of(call.attr)
        callee = self._frame = _Frame(source, args, self._build.location)
        continues = self._copy_body(source.body)
        self._frame = caller
        if callee.result:
            caller.values[call] = callee.result
        return continues

    def _snapshot(self, node: ir.Node) -> State:
        state = self._frame.state
        return {variable: state.get(variable) for variable in self._frame.source.written[node]}

    def _copy_if(self, node: If) -> bool:
        build, state = self._build, self._frame.state
        condition = self._value(node.condition)
        if condition.name == "const":
            return self._copy_body(node.then if condition.attr else node.orelse)
        branch, before = If(condition), self._snapshot(node)
        ends: list[tuple[Body, State]] = []
        for source, body in zip(ir.bodies(node), ir.bodies(branch), strict=True):
            state.update(before)
            with build.inside(body):
                if self._copy_body(source):
                    ends.append((body, self._snapshot(node)))
        if len(ends) == 2:
            self._join_arms(branch, ends)
            return True
        # The arm that leaves becomes `then`, and the other simply follows the `if`.
        if ends and ends[0][0] is branch.then:
            branch = If(build.negate(condition), branch.orelse, branch.then)
        rest, branch.orelse = branch.orelse, []
        build.body.append(branch)
        if ends:
            build.body += rest
            state.update(ends[0][1])
        else:
            self._splice_leaving(rest)
        return bool(ends)

    def _splice_leaving(self, body: Body) -> None:
        """Move a body that ends in an exit into the current one."""
        self._build.body += body
        for _, arrivals in self._frame.arrivals.values():
            if arrivals and arrivals[-1][0] is body:
                arrivals[-1] = (self._build.body, arrivals[-1][1])

    def _join_arms(self, branch: If, ends: list[tuple[Body, State]]) -> None:
        build, work = self._build, branch.then + branch.orelse
        if len(work) > _MOST_SPECULATED or not all(
            type(op) is Op and op.name in ir.PURE and op.name not in _SLOW for op in work
        ):
            build.body.append(branch)
            return self._join(branch, ends)
        build.body += work
        for (variable, x), y in zip(ends[0][1].items(), ends[1][1].values(), strict=True):
            self._frame.state[variable] = build.select(branch.condition, x, y) if x and y else x or y

    def _join(self, owner: If | Block, ends: list[tuple[Body, State]]) -> None:
        """Give each variable one value after `owner`, through a register unless it has one already."""
        build, state = self._build, self._frame.state
        inside: set[Op] | None = None
        for variable in ends[0][1]:
            values = [end[variable] for _, end in ends]
            known = next((value for value in values if value), None)
            if known and all(value in (known, None) for value in values) and known.name not in ir.FLOATING:
                inside = set(ir.ops([owner])) if inside is None else inside
                same = known not in inside
            else:
                same = all(value in (known, None) for value in values)
            if same:
                state[variable] = known
                continue
            register = Register(variable.type, owner)
            for (body, _), value in zip(ends, values, strict=True):
                position = len(body) - (bool(body) and type(body[-1]) is Exit)
                body.insert(position, Op("set", void, (value or const(variable.type, 0),), register))
            state[variable] = result = build.effect("get", variable.type, attr=register)
            limits = [value.limit if value else 0 for value in values]
            if variable.type is not boolean and None not in limits:
                result.limit = max(limit or 0 for limit in limits)

    def _copy_block(self, node: Block) -> bool:
        build, frame, block = self._build, self._frame, Block()
        _, ends = frame.arrivals[node] = (block, [])
        with build.inside(block.body):
            continues = self._copy_body(node.body)
        del frame.arrivals[node]
        if ends and ends[-1][0] is block.body:
            block.body.pop()
        elif continues:
            ends.append((block.body, self._snapshot(node)))
        if not ends:
            self._splice_leaving(block.body)
        elif len(ends) == 1 and ends[0][0] is block.body:
            build.body += block.body
        else:
            build.body.append(block)
            self._join(block, ends)
        return bool(ends)

    def _copy_loop(self, node: Loop) -> bool:
        build, state = self._build, self._frame.state
        if node in self._frame.source.unrolled:
            self.unfinished = True
            if not all(self._copy_body(node.body) for _ in range(self._frame.source.unrolled[node] + 1)):
                return False
        loop = Loop(location=node.location or self._frame.caller)
        carried = {variable: Register(variable.type, loop) for variable in self._frame.source.written[node]}

        def set_all() -> None:
            for variable, register in carried.items():
                build.effect("set", void, state.get(variable) or const(variable.type, 0), attr=register)

        set_all()
        build.memory_version += 1
        with build.inside(loop.body):
            for variable, register in carried.items():
                state[variable] = build.effect("get", variable.type, attr=register)
            repeats = self._copy_body(node.body)
            if repeats:
                set_all()
        if repeats:
            build.body.append(loop)
        else:
            self.unfinished = True
            self._splice_leaving(loop.body)
        return False
