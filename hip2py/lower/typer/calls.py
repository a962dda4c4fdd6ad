"""Calls: of functions and built-ins, of types, and of the methods that overload operators."""

import builtins
from collections.abc import Callable, Sequence
from typing import Any

from hip2py.errors import BreakpointFound, Hip2pyError
from hip2py.lang import cxx, primitives, variables
from hip2py.lang.functions import Function
from hip2py.lang.records import RecordType
from hip2py.lang.types import (
    ArrayType,
    CType,
    FloatType,
    FunctionType,
    IntType,
    NumberType,
    PointerType,
    array_of,
    as_ctype,
    boolean,
    find_ctype,
    i8,
    pointer_to,
    sizeof,
    u8,
    void,
)
from hip2py.lower import ir
from hip2py.lower.builder import Builder
from hip2py.lower.copies import is_aggregate, machine_type
from hip2py.lower.ir import Op, ptr
from hip2py.lower.typer import generics
from hip2py.lower.typer.operators import Operator, Operators
from hip2py.lower.typer.primitives import lower_primitive, promoted_for_varargs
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

Keywords = dict[str, Typed]
_ON_ONE_OBJECT = ("__init__", "__call__", "__getitem__")


def _candidate(function: Function) -> cxx.Candidate:
    operands = list(function.signature.parameters.values())
    if function.owner:
        operands[0] = as_ctype(function.owner)
    return cxx.Candidate(operands, function.kind == "host", len(function.python.__defaults__ or ()))


class Calls(Operators):
    """The parts of the typer that need typed operands but no syntax."""

    def __init__(self, build: Builder, float_mode: str, bindings: generics.Bindings, on_host: bool) -> None:
        super().__init__(build, float_mode)
        self.on_host = on_host
        self.bindings = bindings

    def from_python(self, value: object) -> Typed:
        """What a module-level name or a default stands for."""
        raise NotImplementedError

    def callee(self, function: Function, bindings: generics.Bindings) -> ir.Procedure | ir.Extern:
        raise NotImplementedError

    def python_value(self, typed: Typed) -> Any:
        """The Python object of an expression that is known while compiling."""
        match typed:
            case Literal(number) | Value(Op(name="const", attr=number)):
                return number
            case Static(known):
                ctype = None if known is None else find_ctype(known)
                return known if ctype is None else generics.substitute(ctype, self.bindings)
            case Items(items):
                return tuple(map(self.python_value, items))
        raise Hip2pyError("this must be a constant")

    def static_type(self, typed: Typed) -> CType:
        ctype = find_ctype(self.python_value(typed)) if isinstance(typed, Static) else None
        if ctype is None:
            raise Hip2pyError("expected a type of the kernel language, such as i32, f32 or Ptr[f32]")
        return ctype

    def method(self, receiver: Typed, name: str) -> Static | None:
        record = type_of(receiver) if isinstance(receiver, Place) else None
        function = getattr(record.cls, name, None) if isinstance(record, RecordType) else None
        if not isinstance(function, Function):
            return None
        assert isinstance(receiver, Place)
        takes_self = function.python.__code__.co_varnames[: function.python.__code__.co_argcount][:1] == (
            "self",
        )
        return Static(function, receiver if takes_self else None)

    def record_of(self, typed: Typed) -> RecordType | None:
        ctype = type_of(typed) if isinstance(typed, Place) else None
        return ctype if isinstance(ctype, RecordType) else None

    def candidates(self, special: str, records: Sequence[RecordType | None]) -> list[Function]:
        """The first record's own special method, and the overloads of it that are registered with any."""
        own = getattr(records[0].cls, special, None) if records[0] else None
        found = [own] if isinstance(own, Function) else []
        for record in records:
            while record:
                found += [function for function in record.overloads if function.overloads == special]
                record = record.base
        if special == "__init__" and records[0]:  # A class with constructors of its own inherits none.
            found = [function for function in found if function.owner is records[0].cls] or found
        return list(dict.fromkeys(found))

    def overloaded(
        self, special: str, operands: list[Typed], keywords: Keywords | None = None
    ) -> Typed | None:
        """The result of an operator or constructor, if a struct among its operands defines one."""
        records = [self.record_of(operand) for operand in operands[: 1 if special in _ON_ONE_OBJECT else 2]]
        functions = self.candidates(special, records) if any(records) else []
        if len(functions) > 1:
            described = {function: _candidate(function) for function in functions}
            types = [type_of(operand) for operand in operands]
            functions = cxx.best_overloads(described, types, self.on_host)
            if len(functions) != 1:
                problem = "several overloads" if functions else "no overload"
                raise Hip2pyError(f"{problem} of {special} for {', '.join(map(str, types))}")
        if not functions:
            return None
        is_method = functions[0].owner is not None
        return self.call(
            Static(functions[0], operands[0] if is_method else None), operands[is_method:], keywords or {}
        )

    def apply(self, how: Operator, left: Typed, right: Typed) -> Typed:
        result = self.overloaded(f"__{how.method}__", [left, right])
        return result or self.overloaded(f"__r{how.method}__", [right, left]) or self.binary(how, left, right)

    def element(self, owner: Typed, index: Typed) -> Place:
        pointer, position = self.scalar(owner), self.scalar(index)
        if not isinstance(pointer.type, PointerType) or pointer.type.target is void:
            raise Hip2pyError(f"cannot index {pointer.type}")
        if not isinstance(position.type, IntType):
            raise Hip2pyError(f"an index must be an integer, not {position.type}")
        return Place(
            self.build.offset(pointer.op, position.op, pointer.type.target.size), pointer.type.target
        )

    def call(self, callee: Typed, arguments: list[Typed], keywords: Keywords) -> Typed:
        if result := self.overloaded("__call__", [callee, *arguments], keywords):
            return result
        if not isinstance(callee, Static):
            return self._call_pointer(self.scalar(callee), arguments)
        target = callee.object
        if find_ctype(target) and target is not None:
            return self._construct(self.static_type(callee), arguments, keywords)
        if form := _FORMS.get(id(target)):
            try:
                return form(self, *arguments, **keywords)
            except TypeError as error:
                if error.__traceback__ and error.__traceback__.tb_next:
                    raise
                raise Hip2pyError(
                    f"wrong arguments for {getattr(target, 'name', None) or target.__name__}"
                ) from None
        if target is breakpoint:
            raise BreakpointFound("breakpoint() works only in kernels on the CPU", self.build.location)
        if not isinstance(target, Function):
            name = getattr(target, "__name__", target)
            raise Hip2pyError(f"a kernel cannot call {name}: it is neither a built-in nor marked @device")
        if target.kind == "host" and not self.on_host:
            raise Hip2pyError(f"{target.name} is a host function, so device code cannot call it")
        if target.kind == "kernel":
            raise Hip2pyError(f"the kernel {target.name} can be launched only from the host")
        if isinstance(callee.receiver, Place):
            first = next(iter(target.signature.parameters.values()))
            by_address = Value(callee.receiver.address, pointer_to(callee.receiver.type))
            arguments = [callee.receiver if is_aggregate(first) else by_address, *arguments]
        return self._call_function(target, self._arrange(target, arguments, keywords))

    def _arrange(self, function: Function, arguments: list[Typed], keywords: Keywords) -> list[Typed]:
        names = list(function.signature.parameters)
        defaults = dict(zip(reversed(names), reversed(function.python.__defaults__ or ()), strict=False))
        missing = names[len(arguments) :]
        too_many = len(arguments) > len(names) and not function.signature.variadic
        if too_many or keywords.keys() - missing or set(missing) - keywords.keys() - defaults.keys():
            raise Hip2pyError(f"{function.name} takes the arguments ({', '.join(names)})")
        return arguments + [keywords.get(name) or self.from_python(defaults[name]) for name in missing]

    def _call_function(self, function: Function, arguments: list[Typed]) -> Typed:
        signature = function.signature
        bindings = generics.bind(zip(signature.parameters.values(), arguments, strict=False))
        result = generics.substitute(signature.result, bindings)
        args = []
        for (name, parameter), argument in zip(signature.parameters.items(), arguments, strict=False):
            try:
                args.append(self._pass(argument, generics.substitute(parameter, bindings)))
            except Hip2pyError as error:
                raise Hip2pyError(f"argument {name} of {function.name}: {error.message}") from None
        for argument in arguments[len(args) :]:
            extra = self.scalar(argument).op
            args.append(self.build.convert(extra, promoted_for_varargs(extra.type)))
        if function.kind == "primitive":
            given = [decayed(type_of(argument)) for argument in arguments]
            return Value(
                lower_primitive(self.build, function.name, machine_type(result), args, given), result
            )
        callee = self.callee(function, bindings)
        return self._emit_call("extern" if isinstance(callee, ir.Extern) else "call", result, args, callee)

    def _call_pointer(self, pointer: Value, arguments: list[Typed]) -> Typed:
        signature = pointer.type
        if not isinstance(signature, FunctionType) or len(arguments) != len(signature.parameters):
            raise Hip2pyError(f"cannot call {signature} with {len(arguments)} arguments")
        args = [self._pass(*pair) for pair in zip(arguments, signature.parameters, strict=True)]
        return self._emit_call("call_pointer", signature.result, [pointer.op, *args], None)

    def _pass(self, argument: Typed, parameter: CType) -> Op:
        return (
            self.address_as(argument, parameter)
            if is_aggregate(parameter)
            else self.coerce(argument, parameter)
        )

    def _emit_call(self, name: str, result: CType, args: list[Op], attr: object) -> Typed:
        if isinstance(result, PointerType) and result.reference:
            return Place(self.build.effect(name, ptr, *args, attr=attr), result.target)
        if not is_aggregate(result):
            return Value(self.build.effect(name, machine_type(result), *args, attr=attr), result)
        place = Place(self.build.temporary(result), result, fresh=True)
        self.build.effect(name, void, *args, place.address, attr=attr)
        return place

    def _construct(self, ctype: CType, arguments: list[Typed], keywords: Keywords) -> Typed:
        if not is_aggregate(ctype):
            if keywords or len(arguments) > 1:
                raise Hip2pyError(f"{ctype}(...) converts one value")
            return Value(self.coerce(arguments[0] if arguments else Literal(0), ctype, explicit=True), ctype)
        place = Place(self.build.temporary(ctype), ctype, fresh=True)
        if self.overloaded("__init__", [place, *arguments], keywords):
            pass
        elif isinstance(ctype, RecordType) and len(arguments) <= len(ctype.fields):
            self.set_fields(place, dict(zip(ctype.fields, arguments, strict=False)) | keywords)
        elif isinstance(ctype, ArrayType) and len(arguments) <= 1 and not keywords:
            self.assign(place, arguments[0] if arguments else Items([]))
        else:
            raise Hip2pyError(f"too many values for {ctype}")
        return place

    def _construct_with(self, constructor: Typed, *arguments: Typed) -> Typed:
        function = constructor.object if isinstance(constructor, Static) else None
        if not isinstance(function, Function) or function.owner is None:
            raise Hip2pyError("construct needs a method, as in construct(S.init, 1)")
        ctype = as_ctype(function.owner)
        place = Place(self.build.temporary(ctype), ctype, fresh=True)
        self.call(Static(function, place), list(arguments), {})
        return place

    def _zeroed(self, target: Typed, /, **fields: Typed) -> Typed:
        ctype = self.static_type(target)
        place = Place(self.build.temporary(ctype), ctype, fresh=True)
        self.set_fields(place, fields)
        return place

    def _ord(self, letter: Typed) -> Literal:
        text = letter.op.attr if isinstance(letter, Value) else None
        if not isinstance(text, bytes) or len(text) != 2:
            raise Hip2pyError('expected one ASCII letter, such as "a"')
        return Literal(text[0])

    def _char(self, letter: Typed) -> Typed:
        return Value(ir.const(i8, self._ord(letter).value), i8)

    def _addr(self, place: Typed) -> Typed:
        if isinstance(place, Static) and isinstance(place.object, Function):
            return place
        if isinstance(place, Place) and place.bits:
            raise Hip2pyError("a bit field has no address")
        ctype = place.type if isinstance(place, Place) else type_of(place)
        return Value(
            place.address if isinstance(place, Place) else self.address_as(place, ctype), pointer_to(ctype)
        )

    def _bitcast(self, target: Typed, value: Typed) -> Typed:
        ctype, source = self.static_type(target), type_of(value)
        if ctype.size != source.size:
            raise Hip2pyError(
                f"bitcast needs equal sizes, but {source} has {source.size} bytes and {ctype} {ctype.size}"
            )
        if not is_aggregate(ctype) and not is_aggregate(source):
            return Value(self.build.bitcast(self.coerce(value, source), machine_type(ctype)), ctype)
        copy = Place(self.build.temporary(source), source)
        self.assign(copy, value)
        return self.loaded(Place(copy.address, ctype))

    def _sizeof(self, target: Typed) -> Typed:
        return Literal((self.static_type(target) if isinstance(target, Static) else type_of(target)).size)

    def _uninitialized(self, target: Typed) -> Typed:
        return self._declare(self.static_type(target), None)

    def _local(self, element: Typed, *shape: Typed, align: Typed | None = None) -> Typed:
        ctype = array_of(self.static_type(element), *map(self.python_value, shape))
        place = self._declare(ctype, self.python_value(align) if align else None)
        return place if shape else Value(place.address, pointer_to(ctype))

    def _declare(self, ctype: CType, align: int | None) -> Place:
        address = ir.local_address(ir.Local("local", ctype.size, align or ctype.align, self.build.location))
        self.build.effect("declare", void, address)
        return Place(address, ctype, fresh=True)

    def _extreme(self, name: str, operands: tuple[Typed, ...]) -> Typed:
        numbers = [operand.value for operand in operands if isinstance(operand, Literal)]
        if len(numbers) == len(operands):
            return Literal(getattr(builtins, name)(numbers))
        ctype = shared_type(list(operands))
        if not isinstance(ctype, NumberType):
            raise Hip2pyError(f"{name} does not apply to {ctype}")
        result, *rest = (self.coerce(operand, u8 if ctype is boolean else ctype) for operand in operands)
        for op in rest:
            result = self.build.binary(name, result, op)
        return Value(self.build.convert(result, ctype), ctype)

    def _min(self, first: Typed, second: Typed, *rest: Typed) -> Typed:
        return self._extreme("min", (first, second, *rest))

    def _max(self, first: Typed, second: Typed, *rest: Typed) -> Typed:
        return self._extreme("max", (first, second, *rest))

    def _abs(self, operand: Typed) -> Typed:
        if isinstance(operand, Literal):
            return Literal(abs(operand.value))
        value = self.scalar(operand)
        if isinstance(value.type, FloatType):
            return Value(self.build.pure("fabs", value.type, value.op), value.type)
        if not isinstance(value.type, IntType):
            raise Hip2pyError(f"abs does not apply to {value.type}")
        if not value.type.signed:
            return value
        return Value(self.build.binary("max", value.op, self.build.binary("mul", value.op, -1)), value.type)

    def _len(self, array: Typed) -> Typed:
        ctype = type_of(array)
        if not isinstance(ctype, ArrayType):
            raise Hip2pyError(f"{ctype} has no length; pass the length as a parameter")
        return Literal(ctype.length)

    def variable(self, variable: variables.Variable) -> Typed:
        address = ir.floating("static", ptr, variable)
        return (
            Place(address, variable.type) if variable.is_array else Value(address, pointer_to(variable.type))
        )


# The built-ins that no signature describes, by the identity of their Python objects.
_FORMS: dict[int, Callable[..., Typed]] = {
    id(primitives.addr): Calls._addr,
    id(primitives.bitcast): Calls._bitcast,
    id(primitives.local): Calls._local,
    id(primitives.uninitialized): Calls._uninitialized,
    id(cxx.char): Calls._char,
    id(cxx.construct): Calls._construct_with,
    id(cxx.zeroed): Calls._zeroed,
    id(sizeof): Calls._sizeof,
    id(min): Calls._min,
    id(max): Calls._max,
    id(abs): Calls._abs,
    id(len): Calls._len,
    id(ord): Calls._ord,
}
