"""Typed values and the LLVM instructions that lane operations are made of."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from hip2py.lang.types import INTEGERS, CType, FloatType, IntType, NumberType, boolean, f32, f64, void
from hip2py.lower.ir import guard, ptr
from hip2py.lower.target import Target

_NAMED = {ptr: "ptr", void: "void", f32: "float", f64: "double", guard: "{ptr, ptr, i64}"}
# Lanes with unrelated pointers are reached as offsets from address 0.
FUNCTION_ATTRIBUTES = "nounwind uwtable null_pointer_is_valid"
UNLIKELY = '!prof !{!"branch_weights", i32 1, i32 100000}'
LIKELY = '!prof !{!"branch_weights", i32 100000, i32 1}'


def llvm_type(element: CType, width: int = 0) -> str:
    """16-bit floats are held as integers."""
    name = _NAMED.get(element) or f"i{element.bits}"  # type: ignore[attr-defined]
    return f"<{width} x {name}>" if width else name


class Value(NamedTuple):
    ref: str
    element: CType
    # The number of lanes, or 0 for a scalar.
    width: int = 0

    @property
    def type(self) -> str:
        return llvm_type(self.element, self.width)

    @property
    def suffix(self) -> str:
        """How an intrinsic's name spells this type."""
        name = (
            "p0"
            if self.element is ptr
            else self.element.name
            if self.element in (f32, f64)
            else llvm_type(self.element)
        )
        return f"v{self.width}{name}" if self.width else name

    def __str__(self) -> str:
        return f"{self.type} {self.ref}"

    def __format__(self, spec: str) -> str:
        return str(self)


def constant(element: CType, number: float, width: int = 0) -> Value:
    if element is ptr:
        ref = f"inttoptr (i64 {number} to ptr)" if number else "null"
    elif element in (f32, f64):
        assert isinstance(element, FloatType)
        ref = f"0x{struct.unpack('<Q', struct.pack('<d', element.convert(number)))[0]:016X}"
    else:
        assert isinstance(element, NumberType)
        ref = str(int.from_bytes(element.pack(number), "little"))
    return Value(f"splat ({llvm_type(element)} {ref})" if width else ref, element, width)


def constants(element: CType, numbers: Iterable[int]) -> Value:
    items = [str(constant(element, number)) for number in numbers]
    return Value(f"<{', '.join(items)}>", element, len(items))


@cache
def integer_of_bits(bits: int) -> IntType:
    return INTEGERS.get((bits, False)) or IntType(f"u{bits}", bits, signed=False)


class Module:
    """The declarations and helper functions that the operations of one compilation need."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.definitions: dict[str, str] = {}
        self.helpers: dict[object, tuple[str, Value]] = {}
        self.numbers = count()
        # The outside symbols that are named, as LLVM spells them, and whether each is called.
        self.symbols: dict[str, bool] = {}
        # How many more lanes of gathers may be inlined before compile time counts for more.
        self.inlining_budget = 256


class Code:
    def __init__(self, module: Module, width: int) -> None:
        self.module = module
        self.target = module.target
        self.width = width
        self.lines: list[str] = []
        # Instructions that belong at the start of the function.
        self.allocations: list[str] = []

    def do(self, text: str) -> None:
        self.lines.append(text)

    def emit(self, element: CType, width: int, text: str) -> Value:
        if element is void:
            self.lines.append(text)
            return Value("", void)
        value = Value(f"%t{next(self.module.numbers)}", element, width)
        self.lines.append(f"{value.ref} = {text}")
        return value

    def like(self, model: Value, text: str) -> Value:
        return self.emit(model.element, model.width, text)

    def binary(self, instruction: str, x: Value, y: Value | float) -> Value:
        right = y if isinstance(y, Value) else constant(x.element, y, x.width)
        element = boolean if instruction.startswith(("icmp", "fcmp")) else x.element
        return self.emit(element, x.width, f"{instruction} {x}, {right.ref}")

    def cast(self, instruction: str, value: Value, element: CType, width: int | None = None) -> Value:
        width = value.width if width is None else width
        if llvm_type(element, width) == value.type:
            return Value(value.ref, element, width)
        return self.emit(element, width, f"{instruction} {value} to {llvm_type(element, width)}")

    def resize(self, value: Value, element: CType) -> Value:
        """An integer as another, extended according to its own sign."""
        assert isinstance(value.element, IntType) and isinstance(element, IntType)
        extend = "sext" if value.element.signed else "zext"
        return self.cast("trunc" if element.bits < value.element.bits else extend, value, element)

    def select(self, condition: Value, x: Value, y: Value) -> Value:
        return self.like(x, f"select {condition}, {x}, {y}")

    def shuffle(self, x: Value, order: Iterable[int], y: Value | None = None) -> Value:
        indexes = constants(INTEGERS[32, True], order)
        return self.emit(x.element, indexes.width, f"shufflevector {x}, {y or x}, {indexes}")

    def spread(self, value: Value, width: int | None = None) -> Value:
        width = self.width if width is None else width
        if value.width or not width:
            return value
        ctype = llvm_type(value.element, width)
        one = self.emit(value.element, width, f"insertelement {ctype} poison, {value}, i32 0")
        return self.like(one, f"shufflevector {one}, {ctype} poison, <{width} x i32> zeroinitializer")

    def join(self, parts: list[Value]) -> Value:
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [self.shuffle(x, range(2 * x.width), y) for x, y in pairs]
        return parts[0]

    def extract(self, vector: Value, index: Value) -> Value:
        return self.emit(vector.element, 0, f"extractelement {vector}, {index}")

    def bits(self, mask: Value) -> Value:
        return self.cast("bitcast", mask, integer_of_bits(mask.width), 0) if mask.width else mask

    def mask(self, bits: Value) -> Value:
        return self.cast("bitcast", bits, boolean, self.width)

    def byte_offset(self, address: Value, distance: Value | int) -> Value:
        step = f"i64 {distance}" if isinstance(distance, int) else distance
        width = address.width or getattr(distance, "width", 0)
        return self.emit(ptr, width, f"getelementptr i8, {address}, {step}")

    def allocate(self, size: int, align: int = 64) -> Value:
        value = Value(f"%t{next(self.module.numbers)}", ptr)
        self.allocations.append(f"{value.ref} = alloca [{size} x i8], align {align}")
        return value

    def load(self, element: CType, width: int, address: Value, align: int = 1) -> Value:
        return self.emit(element, width, f"load {llvm_type(element, width)}, {address}, align {align}")

    def call(self, name: str, element: CType, width: int, *args: Value, attributes: str = "") -> Value:
        result = llvm_type(element, width)
        declaration = f"declare {result} @{name}({', '.join(arg.type for arg in args)}) {attributes}"
        self.module.definitions.setdefault(name, declaration)
        return self.emit(element, width, f"call {result} @{name}({', '.join(map(str, args))})")

    def intrinsic(self, name: str, *args: Value) -> Value:
        """One whose result and name follow its first operand."""
        return self.call(f"llvm.{name}.{args[0].suffix}", args[0].element, args[0].width, *args)

    def label(self) -> str:
        return f"b{next(self.module.numbers)}"

    def return_if(self, condition: Value, result: Callable[[], Value | None], weights: str = "") -> None:
        """In a helper: return `result()` if the condition holds, and otherwise go on."""
        then, rest = self.label(), self.label()
        self.do(f"br {condition}, label %{then}, label %{rest}{weights and ', '}{weights}\n{then}:")
        self.finish(result())
        self.do(f"{rest}:")

    def finish(self, value: Value | None) -> None:
        self.do(f"ret {value}" if value and value.element is not void else "ret void")

    def helper(
        self, build: Callable[..., Value | None], *args: Any, attributes: str = "alwaysinline"
    ) -> Value:
        """Call `build` as an LLVM function of its own, where it may branch. The values among `args`, in
        tuples too, become its parameters. It is made once for each form of the rest."""
        values: list[Value] = []
        formal = _with_parameters(args, values)
        key = build, attributes, formal
        if key not in self.module.helpers:
            inner = Code(self.module, self.width)
            result = build(inner, *formal) or Value("", void)
            inner.finish(result)
            name = f"{build.__name__.strip('_')}.{next(self.module.numbers)}"
            parameters = ", ".join(f"{value.type} %a{index}" for index, value in enumerate(values))
            header = f"define internal fastcc {result.type} @{name}({parameters}) {FUNCTION_ATTRIBUTES} {attributes}"
            self.module.definitions[name] = "\n".join([f"{header} {{", *inner.allocations, *inner.lines, "}"])
            self.module.helpers[key] = name, result
        name, result = self.module.helpers[key]
        return self.like(result, f"call fastcc {result.type} @{name}({', '.join(map(str, values))})")


def _with_parameters(item: Any, values: list[Value]) -> Any:
    if isinstance(item, Value):
        values.append(item)
        return item._replace(ref=f"%a{len(values) - 1}")
    if isinstance(item, tuple):
        return getattr(item, "_make", tuple)(_with_parameters(part, values) for part in item)
    return item


class Operation:
    """A function that lowered code can call. `build` takes a `Code`, then values and Python constants."""

    def __init__(self, build: Callable[..., Value | None]) -> None:
        self.build = build
        self.__doc__ = build.__doc__


def as_mask(code: Code, mask: Value | bool) -> Value:
    return mask if isinstance(mask, Value) else constant(boolean, mask, code.width)
