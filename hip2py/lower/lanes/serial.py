"""What is done one lane at a time: C calls, atomics, and the accesses that vectors cannot make."""

from collections.abc import Callable, Sequence

from hip2py.lang.types import CType, FloatType, IntType, boolean, f32, i32, i64, u64, void
from hip2py.lower.ir import ptr
from hip2py.lower.lanes.code import (
    LIKELY,
    Code,
    Operation,
    Value,
    as_mask,
    constant,
    integer_of_bits,
    llvm_type,
)
from hip2py.lower.lanes.numbers import converted

_REPORTS = "cold nounwind memory(read, inaccessiblemem: readwrite)"


def for_each_lane(
    code: Code, bits: Value, result: CType, operands: Sequence[Value], step: Callable[..., Value | None]
) -> Value | None:
    """In a helper: run `step(lane, *scalars)` for each set bit, lowest first. Idle lanes get 0."""
    buffers = [code.allocate(max(x.element.size, 1) * x.width) if x.width else None for x in operands]
    for operand, buffer in zip(operands, buffers, strict=True):
        if buffer:
            code.do(f"store {_in_memory(code, operand)}, {buffer}, align 64")
    stored = integer_of_bits(8) if result is boolean else result
    results = None if result is void else code.allocate(stored.size * code.width)
    if results:
        code.do(f"store {llvm_type(stored, code.width)} zeroinitializer, {results}, align 64")
    pending = code.allocate(bits.element.size)
    top, work, done = code.label(), code.label(), code.label()
    code.do(f"store {bits}, {pending}\nbr label %{top}\n{top}:")
    left = code.load(bits.element, 0, pending)
    code.do(f"br {code.binary('icmp ne', left, 0)}, label %{work}, label %{done}\n{work}:")
    lane = code.resize(code.intrinsic("cttz", left, constant(boolean, 1)), i64)
    code.do(f"store {code.binary('and', left, code.binary('sub', left, 1))}, {pending}")

    def slot(buffer: Value, element: CType) -> Value:
        return code.byte_offset(buffer, code.binary("mul", lane, element.size))

    scalars = [
        code.load(x.element, 0, slot(buffer, x.element)) if buffer else x
        for x, buffer in zip(operands, buffers, strict=True)
    ]
    value = step(code.resize(lane, i32), *scalars)
    if results and value:
        code.do(f"store {_in_memory(code, value)}, {slot(results, stored)}")
    code.do(f"br label %{top}\n{done}:")
    return code.cast("trunc", code.load(stored, code.width, results, 64), result) if results else None


def _in_memory(code: Code, value: Value) -> Value:
    return code.resize(value, integer_of_bits(8)) if value.element is boolean else value


def _passed(value: Value) -> str:
    """C widens small integers according to their sign."""
    small = isinstance(value.element, IntType) and value.element.bits < 32
    extension = ("signext " if value.element.signed else "zeroext ") if small else ""  # type: ignore[attr-defined]
    return f"{value.type} {extension}{value.ref}"


def symbol_name(code: Code, name: str, is_called: bool) -> str:
    escaped = "".join(
        chr(byte) if chr(byte).isalnum() and byte < 128 or byte in b"_." else f"\\{byte:02X}"
        for byte in name.encode()
    )
    code.module.symbols[escaped] = is_called or code.module.symbols.get(escaped, False)
    return f'@"{escaped}"'


def c_call(code: Code, result: CType, callee: str | Value, fixed: int | None, *args: Value) -> Value:
    """`fixed` counts the parameters before `...`, if there is one."""
    types = [arg.type for arg in args] if fixed is None else [*(arg.type for arg in args[:fixed]), "..."]
    target = callee.ref if isinstance(callee, Value) else symbol_name(code, callee, True)
    return code.emit(
        result,
        0,
        f"call {llvm_type(result)} ({', '.join(types)}) {target}({', '.join(map(_passed, args))}) nobuiltin",
    )


call = Operation(c_call)


@Operation
def symbol(code: Code, name: str) -> Value:
    return Value(symbol_name(code, name, False), ptr)


def _call_lanes(
    code: Code, result: CType, name: str, fixed: int | None, bits: Value, *args: Value
) -> Value | None:
    return for_each_lane(
        code, bits, result, args, lambda lane, *scalars: c_call(code, result, name, fixed, *scalars)
    )


@Operation
def call_for_each_lane(
    code: Code, result: CType, name: str, fixed: int | None, mask: Value | bool, *args: Value
) -> Value:
    return code.helper(
        _call_lanes, result, name, fixed, code.bits(as_mask(code, mask)), *args, attributes="noinline"
    )


def guard_parts(code: Code, guard: Value) -> tuple[Value, Value, Value]:
    worker, start, size = (
        code.emit(t, 0, f"extractvalue {guard}, {i}") for i, t in enumerate((ptr, ptr, u64))
    )
    return worker, start, size


def distance(code: Code, address: Value, start: Value) -> Value:
    return code.binary(
        "sub",
        code.cast("ptrtoint", address, u64),
        code.spread(code.cast("ptrtoint", start, u64), address.width),
    )


def room(code: Code, size: Value, span: int) -> Value:
    """How many offsets an access of `span` bytes can have in an object of this size."""
    return code.intrinsic("usub.sat", size, constant(u64, span - 1))


def is_within(code: Code, address: Value, span: int, guard: Value | None) -> Value:
    if not guard:
        return constant(boolean, 1)
    _, start, size = guard_parts(code, guard)
    return code.binary("icmp ult", distance(code, address, start), room(code, size, span))


def permit(
    code: Code, worker: Value, site: Value, lane: Value, address: Value, start: Value, size: Value
) -> Value:
    """Asks the engine about an address outside its guard. It reports a fault, or allows the access."""
    return code.binary(
        "icmp ne",
        code.call("hip2py_permit", i32, 0, worker, site, lane, address, start, size, attributes=_REPORTS),
        0,
    )


def checked_access(
    code: Code,
    element: CType,
    how: str,
    kind: str,
    address: Value,
    guard: Value | None,
    site: Value,
    lane: Value,
    *values: Value,
) -> Value | None:
    """In a helper: one lane's access. A refused read gives 0."""
    if not guard:
        return access(code, element, how, kind, address, *values)
    worker, start, size = guard_parts(code, guard)
    fits = is_within(code, address, element.size, guard)
    allowed, outside = code.label(), code.label()
    code.do(f"br {fits}, label %{allowed}, label %{outside}, {LIKELY}\n{outside}:")
    refused = code.binary("xor", permit(code, worker, site, lane, address, start, size), 1)
    code.return_if(refused, lambda: None if how == "write" else constant(element, 0))
    code.do(f"br label %{allowed}\n{allowed}:")
    return access(code, element, how, kind, address, *values)


def access(code: Code, element: CType, how: str, kind: str, address: Value, *values: Value) -> Value | None:
    """`how` is read, write or an atomic operation."""
    ctype, volatile = llvm_type(element), "volatile " if kind == "volatile" else ""
    if how == "read":
        return code.emit(element, 0, f"load {volatile}{ctype}, {address}, align 1")
    if how == "write":
        code.do(f"store {volatile}{values[0]}, {address}, align 1")
        return None
    if kind in ("shared", "private"):
        # One worker runs the whole block, so nothing else can come between.
        old = code.load(element, 0, address)
        if how != "load":
            code.do(f"store {_updated(code, how, old, *values)}, {address}, align 1")
        return old
    order = f"seq_cst, align {element.size}"
    if how == "load":
        return code.emit(element, 0, f"load atomic {ctype}, {address} {order}")
    if how == "cas":
        pair = code.like(values[0], f"cmpxchg {address}, {values[0]}, {values[1]} seq_cst {order}")
        return code.like(pair, f"extractvalue {{{ctype}, i1}} {pair.ref}, 0")
    if how in ("min", "max"):
        # Most of these change nothing, and a read leaves the cache line with every worker.
        seen = code.emit(element, 0, f"load atomic {ctype}, {address} {order}")
        bits = integer_of_bits(element.size * 8)
        old, new = (code.cast("bitcast", x, bits) for x in (seen, _updated(code, how, seen, *values)))
        code.return_if(code.binary("icmp eq", old, new), lambda: seen)
    if isinstance(element, FloatType):
        return _update_by_swapping(code, how, address, values[0])
    sign = "" if isinstance(element, IntType) and element.signed else "u"
    names = {
        "exch": "xchg",
        "store": "xchg",
        "inc": "uinc_wrap",
        "dec": "udec_wrap",
        "min": sign + "min",
        "max": sign + "max",
    }
    return code.like(values[0], f"atomicrmw {names.get(how, how)} {address}, {values[0]} {order}")


def _update_by_swapping(code: Code, how: str, address: Value, value: Value) -> Value:
    bits, again, done = integer_of_bits(value.element.size * 8), code.label(), code.label()
    code.do(f"br label %{again}\n{again}:")
    seen = code.emit(bits, 0, f"load atomic {llvm_type(bits)}, {address} monotonic, align {bits.size}")
    old = code.cast("bitcast", seen, value.element)
    new = code.cast("bitcast", _updated(code, how, old, value), bits)
    pair = code.like(seen, f"cmpxchg {address}, {seen}, {new} seq_cst seq_cst, align {bits.size}")
    swapped = code.emit(boolean, 0, f"extractvalue {{{seen.type}, i1}} {pair.ref}, 1")
    code.do(f"br {swapped}, label %{done}, label %{again}\n{done}:")
    return old


def _updated(code: Code, how: str, old: Value, value: Value, swapped_in: Value | None = None) -> Value:
    element = old.element
    if how in ("exch", "store"):
        return value
    if how == "cas" and swapped_in:
        return code.select(code.binary("icmp eq", old, value), swapped_in, old)
    if isinstance(element, FloatType):
        wide = f32 if element.bits == 16 else element
        x, y = converted(code, wide, old), converted(code, wide, value)
        return converted(
            code,
            element,
            code.intrinsic(f"{how}num", x, y) if how in ("min", "max") else code.binary(f"f{how}", x, y),
        )
    if how in ("min", "max"):
        return code.intrinsic(
            ("s" if isinstance(element, IntType) and element.signed else "u") + how, old, value
        )
    if how == "inc":
        return code.select(
            code.binary("icmp uge", old, value), constant(element, 0), code.binary("add", old, 1)
        )
    if how == "dec":
        less = code.binary("sub", old, 1)
        return code.select(code.binary("icmp uge", less, value), value, less)
    return code.binary(how, old, value)


def access_lanes(
    code: Code,
    element: CType,
    how: str,
    kind: str,
    base: Value,
    index: Value | None,
    scale: int,
    bits: Value,
    guard: Value | None,
    site: Value,
    *values: Value,
) -> Value | None:
    """In a helper: each active lane's access, checked on its own."""

    def address(lane: Value, position: Value) -> Value:
        return code.byte_offset(
            base, code.binary("mul", code.resize(position if index else lane, i64), scale)
        )

    def step(lane: Value, position: Value, *scalars: Value) -> Value:
        return code.helper(
            checked_access, element, how, kind, address(lane, position), guard, site, lane, *scalars
        )

    if index and kind == "global" and how not in ("read", "write"):
        # The CPU starts no access while an atomic one waits for its line.
        for_each_lane(code, bits, void, [index], lambda *lane: prefetch(code, address(*lane), True))
    return for_each_lane(code, bits, void if how == "write" else element, [index or site, *values], step)


def prefetch(code: Code, address: Value, to_write: bool = False) -> None:
    code.call("llvm.prefetch.p0", void, 0, address, *(constant(i32, number) for number in (to_write, 3, 1)))
