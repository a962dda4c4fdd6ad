"""Types a function's statements and turns them into structured IR."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hip2py.errors import Hip2pyError
from hip2py.lang import cxx, primitives
from hip2py.lang.functions import Function
from hip2py.lang.types import CType, IntType, PointerType, boolean, i32, unqualified, void
from hip2py.lang.variables import Variable
from hip2py.lower import copies, ir
from hip2py.lower.copies import is_aggregate, machine_type
from hip2py.lower.ir import Op, ptr
from hip2py.lower.typer import generics
from hip2py.lower.typer.containers import iterate
from hip2py.lower.typer.expressions import Expressions
from hip2py.lower.typer.values import (
    Items,
    Literal,
    Place,
    Static,
    Typed,
    Value,
    decayed,
    shared_type,
    type_of,
)

_DECLARERS = ("local", "uninitialized", "shared")
_CALLS = ("call", "extern", "call_pointer")
Callee = Callable[[Function, generics.Bindings], ir.Procedure | ir.Extern]


def _are_independent(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """Whether `a, b = x, y` declares something, and names none of its variables on its right."""
    names = {target.id for target in targets if isinstance(target, ast.Name)}
    used = {node.id for value in values for node in ast.walk(value) if isinstance(node, ast.Name)}
    return (
        len(names) == len(targets) == len(values)
        and names.isdisjoint(used)
        and not used.isdisjoint(_DECLARERS)
    )


class FunctionTyper(Expressions):
    def __init__(
        self, function: Function, bindings: generics.Bindings, procedure: ir.Procedure, callee: Callee
    ) -> None:
        super().__init__(function, bindings, procedure.body)
        self._callee = callee
        self._procedure = procedure
        self._result_type = generics.substitute(function.signature.result, bindings)
        # For each enclosing loop, the targets of `break` and `continue`.
        self._loops: list[tuple[ir.Block, ir.Block]] = []

    def callee(self, function: Function, bindings: generics.Bindings) -> ir.Procedure | ir.Extern:
        return self._callee(function, bindings)

    def run(self) -> None:
        build, tree, result = self.build, self.source.tree, self._result_type
        build.location = self._procedure.location = self.source.location(tree)
        self._receive_parameters()
        if is_aggregate(result):
            self._result = Place(ir.floating("param", ptr, len(self.function.signature.parameters)), result)
            returned = {
                ast.dump(n.value): n.value for n in ast.walk(tree) if isinstance(n, ast.Return) and n.value
            }
            variables = [node.id for node in returned.values() if isinstance(node, ast.Name)]
            if (
                getattr(result, "pinned", False) and len(variables) == 1
            ):  # It is built where the caller wants it.
                self.names.setdefault(variables[0], self._result)
        elif result is not void:
            self._result = Place(build.temporary(result, "result"), result)
        with build.block() as self._end:
            self.statements(tree.body)
        if self._procedure.result is not void:
            build.effect("return", void, self.coerce(self._result, result, explicit=True))

    def _receive_parameters(self) -> None:
        for index, (name, declared) in enumerate(self.function.signature.parameters.items()):
            ctype = generics.substitute(declared, self.bindings)
            place = self._new_variable(name, ctype)
            if self.function.kind == "kernel":
                offset = self.function.argument_layout.offsets[index]
                source = self.build.offset(ir.floating("arguments", ptr), offset)
                if is_aggregate(ctype):
                    copies.initialize(self.build, place.address, source, ctype)
                else:
                    self.assign(place, Place(source, place.type))
            elif is_aggregate(ctype):
                self.assign(place, Place(ir.floating("param", ptr, index), ctype))
            else:
                self.assign(place, Value(ir.floating("param", machine_type(ctype), index), place.type))

    def _new_variable(self, name: str, ctype: CType) -> Place:
        if ctype is void:
            raise Hip2pyError(f"there is no value to give {name}")
        if isinstance(ctype, PointerType):
            ctype = decayed(ctype)
        place = self.names[name] = Place(self.build.temporary(ctype, name), ctype)
        return place

    def statements(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            handler = getattr(self, f"_{type(node).__name__}", None)
            try:
                if handler is None:
                    raise Hip2pyError(f"a kernel cannot use this kind of statement ({type(node).__name__})")
                self.build.location = self.source.location(node)
                handler(node)
            except Hip2pyError as error:
                if error.location:
                    raise
                raise Hip2pyError(error.message, self.source.python_location(node)) from None
            # In a generic function, what follows an early return need not make sense for this type.
            if self.bindings and self.build.body and isinstance(self.build.body[-1], ir.Exit):
                return

    def _Pass(self, node: ast.Pass) -> None:
        pass

    def _Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.operand(node.value)

    def _Assign(self, node: ast.Assign) -> None:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _are_independent(targets, values):
                for target, value_node in zip(targets, values, strict=True):  # Some may be declarations.
                    self.assign_to(target, self.expression(value_node))
                return
        value = self.expression(node.value)
        if len(node.targets) > 1 and isinstance(value, Place) and self._just_declared(value):
            for number, target in enumerate(node.targets):  # Each is uninitialised in its own right.
                self.assign_to(target, self.expression(node.value) if number else value)
            return
        if len(node.targets) > 1:
            value = self.loaded(
                Place(value.address, value.type, value.bits) if isinstance(value, Place) else value
            )
        for target in node.targets:
            self.assign_to(target, value)

    def _AnnAssign(self, node: ast.AnnAssign) -> None:
        ctype = self.static_type(self.expression(node.annotation))
        if not isinstance(node.target, ast.Name):
            raise Hip2pyError("only a variable can be annotated")
        name = node.target.id
        value = self.expression(node.value) if node.value else None
        if value and isinstance(ctype, PointerType) and ctype.reference:
            value = Value(self.coerce(value, ctype), decayed(ctype))
        if name not in self.names:
            if isinstance(value, Place) and value.fresh and value.type is ctype:
                return self.assign_to(node.target, value)
            self._new_variable(name, ctype)
        elif decayed(type_of(self.names[name])) is not decayed(unqualified(ctype)):
            raise Hip2pyError(f"{name} is already {type_of(self.names[name])}; a variable has one type")
        if value:
            self.assign_to(node.target, value)

    def assign_to(self, target: ast.expr, value: Typed) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            return self._unpack(target.elts, value)
        if isinstance(target, ast.Name) and target.id not in self.names:
            if self._adopt(target.id, value):
                return
            self._new_variable(target.id, type_of(value))
        if isinstance(value, Place) and value.fresh and self._just_declared(value):
            return
        value = self.loaded(value)
        self._assign_in_place(lambda: self._place(target), value)

    def _assign_in_place(self, find: Callable[[], Place], value: Typed) -> None:
        """A call that makes a pinned struct is given the place where the struct will stay."""
        body, record = self.build.body, self.record_of(value)
        call = (
            body[-1]
            if body and record and record.pinned and isinstance(value, Place) and value.fresh
            else None
        )
        if not (
            isinstance(call, Op)
            and isinstance(value, Place)
            and call.name in _CALLS
            and value.address in call.args
        ):
            place = find()
            if not (record and isinstance(value, Place) and value.address is place.address):
                self.assign(place, value)
            return
        body.pop()
        address = find().address
        call.args = [address if arg is value.address else arg for arg in call.args]
        body.append(call)

    def _just_declared(self, place: Place) -> bool:
        last = self.build.body[-1] if self.build.body else None
        return isinstance(last, Op) and last.name == "declare" and last.args[0] is place.address

    def _adopt(self, name: str, value: Typed) -> bool:
        """Let a new name stand for memory that was made for it."""
        op = value.address if isinstance(value, Place) else value.op if isinstance(value, Value) else None
        if op and isinstance(op.attr, Variable) and not op.attr.name:
            op.attr.name = name
            if isinstance(value, Value) and self._is_reassigned(name):
                return False
        elif isinstance(value, Place) and value.fresh:
            value.address.attr[0].name = name
            value = Place(value.address, value.type)
        else:
            return False
        self.names[name] = value
        return True

    def _is_reassigned(self, name: str) -> bool:
        names = (node for node in ast.walk(self.source.tree) if isinstance(node, ast.Name))
        return sum(node.id == name and isinstance(node.ctx, ast.Store) for node in names) > 1

    def _unpack(self, targets: list[ast.expr], value: Typed) -> None:
        if not isinstance(value, Items) or len(value.items) != len(targets):
            raise Hip2pyError(f"expected {len(targets)} values")
        items = []
        for item in value.items:
            if isinstance(item, Place):
                copy = Place(self.build.temporary(item.type), item.type)
                self.assign(copy, item)
                item = copy
            items.append(item)
        for target, item in zip(targets, items, strict=True):
            self.assign_to(target, item)

    def _place(self, target: ast.expr) -> Place:
        place = self.expression(target)
        if not isinstance(place, Place):
            hint = f"; write {ast.unparse(target)}[0] for the value there" if isinstance(place, Value) else ""
            raise Hip2pyError(f"cannot assign to {ast.unparse(target)}{hint}")
        return place

    def _AugAssign(self, node: ast.AugAssign) -> None:
        how, place = self.operator(node.op), self._place(node.target)
        old, value = self.loaded(place), self.expression(node.value)
        if self.overloaded(f"__i{how.method}__", [old, value]):
            return
        result = self.apply(how, old, self.loaded(value))
        self.build.location = self.source.location(node)
        self.assign(place, result)

    def _Return(self, node: ast.Return) -> None:
        value = self.expression(node.value) if node.value else None
        if self._result_type is void:
            if value and value != Static(None) and type_of(value) is not void:
                raise Hip2pyError(f"{self.function.name} returns nothing, by its annotation")
        elif value is None:
            raise Hip2pyError(f"{self.function.name} must return {self._result_type}")
        else:
            self._assign_in_place(lambda: self._result, value)
        self.build.body.append(ir.Exit(self._end))

    def _Assert(self, node: ast.Assert) -> None:
        message = node.msg.value if isinstance(node.msg, ast.Constant) else ast.unparse(node.test)
        with self.build.when(self.build.negate(self.test(node.test))):
            self.build.effect("fault", attr=ir.Fault("assert", f"assertion `{message!s}` failed"))

    def _If(self, node: ast.If) -> None:
        condition = self.test(node.test)
        if condition.name == "const" and self.bindings:
            return self.statements(node.body if condition.attr else node.orelse)
        if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
            with self.build.when(condition) as branch:
                self.statements(node.body)
            with self.build.inside(branch.orelse):
                return self.statements(node.orelse)
        # A chain of `elif` stays flat, however long it is.
        with self.build.block() as done:
            while condition is not ir.TRUE or not self.bindings:
                if condition is not ir.FALSE or not self.bindings:
                    self._arm(condition, node.body, done)
                if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                    return self.statements(node.orelse)
                node = node.orelse[0]
                condition = self.test(node.test)
            self.statements(node.body)

    def _arm(self, condition: Op, body: list[ast.stmt], done: ir.Block) -> None:
        with self.build.when(condition):
            self.statements(body)
            self.build.body.append(ir.Exit(done))

    def _Match(self, node: ast.Match) -> None:
        subject = self.scalar(self.expression(node.subject))
        with self.build.block() as done:
            for case in node.cases:
                if case.guard:
                    raise Hip2pyError("a case cannot have an `if`")
                self._arm(self._matches(subject, case.pattern), case.body, done)

    def _matches(self, subject: Value, pattern: ast.pattern) -> Op:
        match pattern:
            case ast.MatchAs(pattern=None, name=None):
                return ir.TRUE
            case ast.MatchValue(value):
                return self.build.binary("eq", subject.op, self.coerce(self.expression(value), subject.type))
            case ast.MatchOr(patterns):
                result = ir.FALSE
                for alternative in patterns:
                    result = self.build.binary("or", result, self._matches(subject, alternative))
                return result
        raise Hip2pyError("a case must be constants or _")

    @contextmanager
    def _loop(self, node: ast.While | ast.For) -> Iterator[tuple[ir.Block, ir.Block]]:
        """Yields the targets of `break` and of the loop's own test."""
        with self.build.block() as broken:
            with self.build.block() as finished, self.build.loop():
                yield broken, finished
            self.statements(node.orelse)

    def _loop_body(self, node: ast.While | ast.For, broken: ir.Block) -> None:
        with self.build.block() as again:
            self._loops.append((broken, again))
            self.statements(node.body)
            self._loops.pop()

    def _While(self, node: ast.While) -> None:
        with self._loop(node) as (broken, finished):
            self.build.exit_unless(self.test(node.test), finished)
            self._loop_body(node, broken)

    def _For(self, node: ast.For) -> None:
        call = node.iter if isinstance(node.iter, ast.Call) and isinstance(node.iter.func, ast.Name) else None
        function = self.expression(call.func) if call else None
        if call and function == Static(range):
            return self._count(node, call)
        by_address = call and function == Static(cxx.addresses) and len(call.args) == 1
        iteration = iterate(self, self.expression(call.args[0] if call and by_address else node.iter))
        with self._loop(node) as (broken, finished):
            self.build.exit_unless(iteration.has_more(), finished)
            item = iteration.item()
            self.assign_to(
                node.target, self.call(Static(primitives.addr), [item], {}) if by_address else item
            )
            self._loop_body(node, broken)
            iteration.advance()

    def _count(self, node: ast.For, call: ast.Call) -> None:
        build = self.build
        start, stop, step = self._range(node, call)
        counter = build.temporary(start.type)
        build.store(counter, start)
        with self._loop(node) as (broken, finished):
            index = build.load(counter, start.type)
            descending = build.binary("lt", step, 0) if isinstance(step, Op) else ir.const(boolean, step < 0)
            more = build.select(descending, build.binary("lt", stop, index), build.binary("lt", index, stop))
            build.exit_unless(more, finished)
            self.assign_to(node.target, Value(index, index.type))
            self._loop_body(node, broken)
            build.store(counter, build.binary("add", index, step))

    def _range(self, node: ast.For, call: ast.Call) -> tuple[Op, Op, Op | int]:
        """A literal step stays a number, so that an unsigned variable can count down."""
        bounds = [self.operand(argument) for argument in call.args]
        if not 1 <= len(bounds) <= 3 or call.keywords or not isinstance(node.target, ast.Name):
            raise Hip2pyError("write `for name in range(start, stop, step)`")
        known = self.names.get(node.target.id)
        ctype = type_of(known) if known else shared_type(bounds)
        if not all(isinstance(each, IntType) for each in (ctype, *map(type_of, bounds))):
            raise Hip2pyError("range needs integers")
        ctype = i32 if ctype is boolean else ctype
        start, stop, step = (
            [Literal(0), *bounds, Literal(1)] if len(bounds) == 1 else [*bounds, Literal(1)][:3]
        )
        stride = int(step.value) if isinstance(step, Literal) else self.coerce(step, ctype)
        return self.coerce(start, ctype), self.coerce(stop, ctype), stride

    def _Break(self, node: ast.Break) -> None:
        self.build.body.append(ir.Exit(self._loops[-1][0]))

    def _Continue(self, node: ast.Continue) -> None:
        self.build.body.append(ir.Exit(self._loops[-1][1]))
