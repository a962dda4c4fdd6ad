"""Types Python's expressions and turns them into ops."""

import ast
import builtins
from types import ModuleType
from typing import Any

from hip2py.errors import Hip2pyError
from hip2py.lang import cxx, primitives, variables
from hip2py.lang.functions import Function
from hip2py.lang.records import Record, RecordType
from hip2py.lang.types import (
    PointerType,
    TypedFloat,
    TypedInt,
    array_of,
    boolean,
    find_ctype,
    i8,
    pointer_to,
    sizeof,
    void,
)
from hip2py.lower import ir
from hip2py.lower.builder import Builder
from hip2py.lower.ir import Op, const, ptr
from hip2py.lower.typer import generics
from hip2py.lower.typer.calls import Calls
from hip2py.lower.typer.operators import BINARY, UNARY, Operator
from hip2py.lower.typer.source import FunctionSource
from hip2py.lower.typer.values import (
    Choice,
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

_FAST_MATH = "reassoc nsz arcp contract afn"


def _truth(op: Op) -> Value:
    return Value(op, boolean)


class Expressions(Calls):
    def __init__(self, function: Function, bindings: generics.Bindings, body: ir.Body) -> None:
        float_mode = _FAST_MATH if function.fast_math else "contract" if function.contract else ""
        super().__init__(Builder(body), float_mode, bindings, function.kind == "host")
        self.function = function
        self.source = FunctionSource(function)
        # The function's own names: its variables, and what it bound to `shared(...)`.
        self.names: dict[str, Typed] = {}

    def assign_to(self, target: ast.expr, value: Typed) -> None:
        raise NotImplementedError

    def expression(self, node: ast.expr) -> Typed:
        handler = getattr(self, f"_{type(node).__name__}", None)
        try:
            if handler is None:
                raise Hip2pyError(f"a kernel cannot use this kind of expression ({type(node).__name__})")
            self.build.location = self.source.location(node)
            typed: Typed = handler(node)
        except Hip2pyError as error:
            if error.location:
                raise
            raise Hip2pyError(error.message, self.source.python_location(node)) from None
        return typed

    def operand(self, node: ast.expr) -> Typed:
        return self.loaded(self.expression(node))

    def test(self, node: ast.expr) -> Op:
        typed = self.expression(node)
        if overload := self.method(typed, "__bool__"):
            typed = self.call(overload, [], {})
        return self.condition(typed)

    def from_python(self, value: object) -> Typed:
        match value:
            case bool():
                return _truth(const(boolean, value))
            case TypedInt() | TypedFloat():
                return Value(const(value.ctype, value), value.ctype)
            case int() | float():
                return Literal(value)
            case str() | bytes():
                return Value(ir.floating("static", ptr, variables.text_bytes(value) + b"\0"), pointer_to(i8))
            case primitives.Register(name, ctype):
                return Value(ir.floating("position", ctype, name), ctype)
            case variables.Variable():
                return self.variable(value)
            case list() | tuple():
                return Items([self.from_python(item) for item in value])
            case Record():
                fields = {name: self.from_python(item) for name, item in vars(value).items()}
                return self.call(Static(cxx.zeroed), [Static(type(value))], fields)
        return Static(value)

    def _Constant(self, node: ast.Constant) -> Typed:
        return self.from_python(node.value)

    def _Name(self, node: ast.Name) -> Typed:
        name, python = node.id, self.function.python
        if name in self.names:
            return self.names[name]
        if name in python.__code__.co_varnames:
            raise Hip2pyError(f"{name} has no type yet; assign or annotate it above this line")
        if name in python.__code__.co_freevars and python.__closure__:
            return self.from_python(python.__closure__[python.__code__.co_freevars.index(name)].cell_contents)
        for namespace in (python.__globals__, vars(builtins)):
            if name in namespace:
                return self.from_python(namespace[name])
        raise Hip2pyError(f"{name} is not defined")

    def _NamedExpr(self, node: ast.NamedExpr) -> Typed:
        self.assign_to(node.target, self.expression(node.value))
        return self.operand(node.target)

    def _List(self, node: ast.List | ast.Tuple) -> Typed:
        return Items([self.operand(item) for item in node.elts])

    _Tuple = _List

    def _Attribute(self, node: ast.Attribute) -> Typed:
        owner = self.expression(node.value)
        if isinstance(owner, Static):
            holder = owner.object
            if not isinstance(holder, ModuleType | type | primitives.Coordinates) or not hasattr(
                holder, node.attr
            ):
                raise Hip2pyError(f"{ast.unparse(node.value)} has no attribute {node.attr}")
            return self.from_python(getattr(holder, node.attr))
        if isinstance(decayed(type_of(owner)), PointerType):
            owner = self.element(owner, Literal(0))
        if not isinstance(owner, Place):
            raise Hip2pyError(f"{type_of(owner)} has no field {node.attr}")
        record = type_of(owner)
        is_field = isinstance(record, RecordType) and node.attr in record.fields
        return (None if is_field else self.method(owner, node.attr)) or self.field(owner, node.attr)

    def _Subscript(self, node: ast.Subscript) -> Typed:
        owner = self.operand(node.value)
        index = self.expression(node.slice)
        self.build.location = self.source.location(node)
        if isinstance(owner, Static) and isinstance(owner.object, type):
            return Static(owner.object[self.python_value(index)])  # type: ignore[index]
        if item := self.overloaded("__getitem__", [owner, index]):
            return item
        if isinstance(owner, Items):
            owner = self._table(owner)
        for part in index.items if isinstance(index, Items) else [index]:
            owner = self.element(owner, part)
        return owner

    def _table(self, items: Items) -> Place:
        table = array_of(shared_type(items.items), len(items.items))
        return Place(self.address_as(items, table), table)

    def _Call(self, node: ast.Call) -> Typed:
        callee = self.expression(node.func)
        arguments = [
            self.expression(argument) if self._takes_place(callee, index) else self.operand(argument)
            for index, argument in enumerate(node.args)
        ]
        keywords = {keyword.arg or "**": self.expression(keyword.value) for keyword in node.keywords}
        self.build.location = self.source.location(node)
        target = callee.object if isinstance(callee, Static) else None
        if target is variables.shared or target is variables.dynamic_shared:
            return self._shared(target, arguments, keywords)
        return self.call(callee, arguments, keywords)

    def _takes_place(self, callee: Typed, index: int) -> bool:
        """Whether an argument stays a place. The others are read in order, before later ones have effects."""
        if not isinstance(callee, Static):
            return True
        target = callee.object
        if target is cxx.construct or (isinstance(target, type) and issubclass(target, Record)):
            return target is cxx.construct or bool(self.candidates("__init__", [target.__ctype__]))
        if not isinstance(target, Function) or target.kind == "primitive":
            return target is primitives.addr or target is sizeof
        parameters = list(target.signature.parameters.values())[index + (callee.receiver is not None) :]
        return bool(parameters) and isinstance(parameters[0], PointerType) and parameters[0].reference

    def _shared(self, declare: Any, arguments: list[Typed], keywords: dict[str, Typed]) -> Typed:
        named = {name: self.python_value(value) for name, value in keywords.items()}
        try:
            variable = declare(*map(self.python_value, arguments), **named)
        except TypeError:
            raise Hip2pyError(f"wrong arguments for {declare.__name__}") from None
        variable.name = ""
        variable.location = self.build.location
        return self.variable(variable)

    def _UnaryOp(self, node: ast.UnaryOp) -> Typed:
        if isinstance(node.op, ast.Not):
            return _truth(self.build.negate(self.test(node.operand)))
        how, operand = UNARY[type(node.op)], self.expression(node.operand)
        return self.overloaded(f"__{how.method}__", [operand]) or self.unary(how, operand)

    def _BinOp(self, node: ast.BinOp) -> Typed:
        left = self.operand(node.left)
        # An overload may take the right side by reference, as `stream >> x` does.
        right = self.expression(node.right) if self.record_of(left) else self.operand(node.right)
        return self.apply(self.operator(node.op), left, right)

    def operator(self, node: ast.AST) -> Operator:
        if type(node) not in BINARY:
            raise Hip2pyError(f"a kernel cannot use this operator ({type(node).__name__})")
        return BINARY[type(node)]

    def _Compare(self, node: ast.Compare) -> Typed:
        return self._chain(self.operand(node.left), node.ops, node.comparators)

    def _chain(self, left: Typed, operators: list[ast.cmpop], rest: list[ast.expr]) -> Typed:
        right = self.operand(rest[0])
        result = self._compare_pair(operators[0], left, right)
        if len(rest) == 1:
            return result
        outcome = self._variable(self.condition(result))
        with self.build.when(self.condition(result)):
            self.assign(outcome, self._chain(right, operators[1:], rest[1:]))
        return self.loaded(outcome)

    def _compare_pair(self, operator: ast.cmpop, left: Typed, right: Typed) -> Typed:
        negated = isinstance(operator, ast.IsNot | ast.NotIn | ast.NotEq)
        if isinstance(operator, ast.In | ast.NotIn):
            if not isinstance(right, Items):
                raise Hip2pyError("`in` needs a tuple on its right")
            found = ir.FALSE
            for item in right.items:
                found = self.build.binary(
                    "or", found, self.condition(self._compare_pair(ast.Eq(), left, item))
                )
            return _truth(self.build.negate(found) if negated else found)
        if all(isinstance(side, Static) and find_ctype(side.object) for side in (left, right)):
            return _truth(const(boolean, (self.python_value(left) is self.python_value(right)) != negated))
        if isinstance(operator, ast.Is | ast.IsNot):
            operator = ast.NotEq() if negated else ast.Eq()
        return self.apply(self.operator(operator), left, right)

    def _variable(self, initial: Op) -> Place:
        place = Place(self.build.temporary(initial.type), initial.type)
        self.assign(place, Value(initial, initial.type))
        return place

    def _BoolOp(self, node: ast.BoolOp) -> Typed:
        is_and = isinstance(node.op, ast.And)
        result = self.test(node.values[0])
        for operand in node.values[1:]:
            undecided = result if is_and else self.build.negate(result)
            if undecided.name == "const":
                result = self.test(operand) if undecided.attr else result
                continue
            outcome = self._variable(const(boolean, not is_and))
            with self.build.when(undecided):
                self.assign(outcome, _truth(self.test(operand)))
            result = self.condition(outcome)
        return _truth(result)

    def _IfExp(self, node: ast.IfExp) -> Typed:
        condition = self.test(node.test)
        branch = ir.If(condition)
        arms = []
        for body, arm in ((branch.then, node.body), (branch.orelse, node.orelse)):
            with self.build.inside(body):
                arms.append(self.operand(arm))
        first, second = arms
        if (
            isinstance(first, Literal | Choice)
            and isinstance(second, Literal | Choice)
            and not (branch.then or branch.orelse)
        ):
            return Choice(condition, first, second)
        self.build.body.append(branch)
        ctype = shared_type(arms)
        if ctype is void:
            return first
        ctype = decayed(ctype)
        outcome = Place(self.build.temporary(ctype), ctype)
        for body, value in zip(ir.bodies(branch), arms, strict=True):
            with self.build.inside(body):
                self.assign(outcome, value)
        return self.loaded(outcome)
