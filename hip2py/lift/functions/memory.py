"""Lifts the instructions that compute addresses and touch memory."""

from hip2py.frontend.ir import model as ir
from hip2py.frontend.ir.instructions import ORDERINGS
from hip2py.lang.types import (
    INTEGERS,
    AddressType,
    ArrayType,
    CType,
    IntType,
    boolean,
    i32,
    pointer_to,
    u8,
    u64,
    void,
)
from hip2py.lift.functions import arithmetic
from hip2py.lift.functions.state import State, Value, as_expression, converted
from hip2py.lift.tree import expressions as build
from hip2py.lift.tree import places
from hip2py.lift.tree.definitions import Record, is_composite
from hip2py.lift.tree.places import Address
from hip2py.lift.tree.syntax import (
    ANYTHING,
    Convert,
    Element,
    Evaluate,
    Expression,
    Literal,
    Name,
    Untranslatable,
)

_DEEPEST_ADDRESS = 12
_ATOMICS = {
    **{"xchg": "Exch", "add": "Add", "sub": "Sub", "and": "And", "or": "Or", "xor": "Xor"},
    **{"max": "Max", "min": "Min", "umax": "Max", "umin": "Min", "uinc_wrap": "Inc", "udec_wrap": "Dec"},
    **{"fadd": "Add", "fsub": "Sub", "fmax": "Max", "fmin": "Min"},
}


def element_address(state: State, instruction: ir.Instruction) -> Value:
    if any(ir.is_aggregate(operand.type) for operand in instruction.operands):
        raise Untranslatable("a vector of addresses")
    address = state.address(instruction.operands[0])
    type: ir.Type = ir.Array(0, instruction.subject)
    for operand in instruction.operands[1:]:
        if isinstance(type, ir.Struct):
            assert isinstance(operand, ir.Number)
            address = _as_struct(state, address, type).plus(type.offsets[operand.bits])
            type = type.fields[operand.bits]
            continue
        assert isinstance(type, ir.Array | ir.Vector)
        type = part = type.element
        number = arithmetic.number(operand.bits, operand.type) if isinstance(operand, ir.Number) else None
        index = arithmetic.read_as(number or state.expression(operand), operand.type, signed=True)
        if isinstance(index, Literal):
            address = address.plus(int(index.value) * part.size)
        elif part.size:
            address = places.step(address, part.size, index, lambda: state.types.for_ir(part))  # noqa: B023
    if address.place.depth > _DEEPEST_ADDRESS:
        return state.keep(places.natural_pointer(address), "p")
    return address


def _as_struct(state: State, address: Address, type: ir.Struct) -> Address:
    """Cast the pointer if the source did, as from `void *` or from a base class."""
    if state.is_optimised or not type.name:
        return address
    if places.find(address, lambda ctype: isinstance(ctype, Record) and ctype.size >= type.size):
        return address
    record = state.types.for_ir(type)
    return Address(places.place_of(address, record)) if isinstance(record, Record) else address


def _chunks(type: ir.Int) -> list[tuple[int, IntType]]:
    """An integer of an odd width takes fewer bytes than any one type does."""
    chunks, offset, size = [], 0, (type.bits + 7) // 8
    for width in (16, 8, 4, 2, 1):
        if size - offset >= width:
            chunks.append((offset, INTEGERS[width * 8, False]))
            offset += width
    return chunks


def _parts(type: ir.Type) -> list[tuple[int, ir.Type]]:
    if isinstance(type, ir.Vector) and (type.element == ir.BIT or arithmetic.is_odd(type.element)):
        raise Untranslatable("a vector of bits in memory")
    return ir.parts_of(type)


def _read(address: Address, like: CType, is_volatile: bool) -> Expression:
    place = places.scalar_place(address, like, is_volatile)
    return place if places.is_same_kind(place.type, like) else build.bitcast(like, place)


def read(
    state: State, address: Address, type: ir.Type, is_volatile: bool = False, signed: bool = True
) -> Value:
    if ir.is_aggregate(type):
        return [read(state, address.plus(offset), part, is_volatile) for offset, part in _parts(type)]
    like = arithmetic.scalar_type(type, signed)
    if isinstance(type, ir.Int) and arithmetic.is_odd(type):
        whole = None
        for offset, chunk in _chunks(type):
            bits = build.convert(like, build.convert(chunk, _read(address.plus(offset), chunk, is_volatile)))
            shifted = build.binary("<<", bits, build.literal(offset * 8))
            whole = bits if whole is None else build.binary("|", whole, shifted)
        assert whole
        return state.keep(arithmetic.wrapped(whole, type))
    value = _read(address, like, is_volatile)
    if isinstance(value, Name) and value.variable in state.fixed:
        return value
    kept = state.keep(value)
    if is_volatile and state.is_optimised and isinstance(kept, Name):
        kept.variable.temporary = False  # It may be from another statement than its use, so it must not move.
    return kept


def write(state: State, address: Address, type: ir.Type, value: Value, is_volatile: bool = False) -> None:
    if isinstance(value, list):
        for (offset, part), item in zip(_parts(type), value, strict=True):
            write(state, address.plus(offset), part, item, is_volatile)
    elif isinstance(type, ir.Int) and arithmetic.is_odd(type):
        for offset, chunk in _chunks(type):
            bits = build.convert(chunk, build.binary(">>", as_expression(value), build.literal(offset * 8)))
            write(state, address.plus(offset), ir.Int(chunk.bits), bits, is_volatile)
    else:
        like = boolean if _is_truth_for(address, type, value) else arithmetic.scalar_type(type)
        place = places.scalar_place(address, like, is_volatile)
        same_kind = places.is_same_kind(place.type, like)
        state.assign(place, value if same_kind else build.bitcast(place.type, as_expression(value)))


def _holds_bool(address: Address) -> bool:
    return places.find(address, lambda ctype: ctype is boolean) is not None


def _is_truth_for(address: Address, type: ir.Type, value: Value) -> bool:
    is_truth = isinstance(value, Convert) and value.operands[0].type is boolean
    return (
        type == ir.Int(8)
        and (is_truth or (isinstance(value, Literal) and value.value in (0, 1)))
        and _holds_bool(address)
    )


def load(state: State, instruction: ir.Instruction) -> Value:
    source = state.uncast(instruction.operands[0])
    if isinstance(source, ir.Global) and (managed := state.unit.managed(source.name)):
        return managed
    address, is_volatile = state.address(source), "volatile" in instruction.flags
    if "atomic" in instruction.flags:
        return _atomic(state, "atomic_load", address, instruction.type, None)
    if (
        instruction.name.startswith("bf.load")
        and not state.is_optimised
        and _bit_field(state, instruction, address)
    ):
        return []
    user = state.only_user(instruction)
    if instruction.type == ir.Int(8) and user and user.opcode == "trunc" and _holds_bool(address):
        return build.convert(u8, as_expression(read(state, address, ir.BIT, is_volatile)))
    return read(
        state,
        address,
        instruction.type,
        is_volatile,
        signed=not user or user.opcode not in ("zext", "uitofp"),
    )


def store(state: State, instruction: ir.Instruction) -> None:
    source, destination = instruction.operands
    value = state.value(source)
    alloca = state.producer(destination, "alloca")
    if alloca and not isinstance(value, list | Literal) and alloca.name not in state.values:
        state.hints.setdefault(alloca.name, as_expression(value).type)
    address = state.address(destination)
    if "atomic" in instruction.flags:
        _atomic(state, "atomic_store", address, source.type, None, value)
    else:
        write(state, address, source.type, value, "volatile" in instruction.flags)


def _bit_field(state: State, load: ir.Instruction, address: Address) -> bool:
    """Replace clang's shifts and masks by the field that they read or write."""
    assert isinstance(load.type, ir.Int)
    chain = [load]
    while (user := state.only_user(chain[-1])) and user.name.startswith(
        ("bf.lshr", "bf.clear", "bf.shl", "bf.ashr")
    ):
        chain.append(user)
    amounts = {
        step.opcode: step.operands[1].bits for step in chain[1:] if isinstance(step.operands[1], ir.Number)
    }
    total = load.type.bits
    if user and user.name.startswith("bf.set") and user.operands[0] == ir.Local(load.type, chain[-1].name):
        mask = ~amounts["and"] % (1 << total)
        return _write_bit_field(
            state, address, (mask & -mask).bit_length() - 1, mask.bit_count(), [*chain, user]
        )
    if "ashr" in amounts:
        shift, width = amounts["ashr"] - amounts.get("shl", 0), total - amounts["ashr"]
    else:
        shift = amounts.get("lshr", 0)
        width = amounts["and"].bit_length() if "and" in amounts else total - shift
    field = places.find_bit_field(address, shift, width)
    if field is None or len(chain) == 1 or "volatile" in load.flags:
        return False
    state.skipped.update(chain)
    value = build.convert(arithmetic.scalar_type(load.type, "ashr" in amounts), state.keep(field))
    state.values[chain[-1].name] = arithmetic.wrapped(value, load.type)
    return True


def _write_bit_field(
    state: State, address: Address, shift: int, width: int, chain: list[ir.Instruction]
) -> bool:
    field, final = places.find_bit_field(address, shift, width), state.only_user(chain[-1])
    if field is None or final is None or "volatile" in final.flags:
        return False
    source = chain[-1].operands[1]
    if isinstance(source, ir.Number):
        value: Expression = build.literal(source.bits >> shift, field.type)
    else:
        for opcode, name in (("shl", "bf.shl"), ("and", "bf.value")):
            step = state.producer(source, opcode)
            source = step.operands[0] if step and step.name.startswith(name) else source
        value = state.expression(source)
        if (
            isinstance(value, Convert)
            and isinstance(value.operands[0].type, IntType)
            and width <= value.type.size * 8 < value.operands[0].type.bits
        ):
            value = value.operands[0]
    state.skipped.update((*chain, final))
    state.assign(field, value)
    return True


def _atomic(
    state: State, function: str, address: Address, type: ir.Type, signed: bool | None, *values: Value
) -> Expression:
    like = u64 if type == ir.POINTER else arithmetic.scalar_type(type, signed is not False)
    known = places.find(address, lambda ctype: places.is_same_kind(ctype, like)) if signed is None else None
    ctype = build.plain(known.type) if known else like
    arguments = [places.pointer(address, pointer_to(ctype)), *(converted(value, ctype) for value in values)]
    result = void if function == "atomic_store" else ctype
    call = build.builtin_call(function, result, *arguments, behaviour=ANYTHING)
    if result is void:
        state.emit(Evaluate, call)
        return call
    return build.convert(build.VOID_POINTER if type == ir.POINTER else ctype, state.keep(call))


def read_modify_write(state: State, instruction: ir.Instruction) -> Value:
    (operation,) = instruction.flags - {"volatile"} - ORDERINGS
    if operation not in _ATOMICS:
        raise Untranslatable(f"the atomic operation {operation}")
    signed = True if operation in ("max", "min") else False if operation.startswith("u") else None
    address, value = state.address(instruction.operands[0]), state.value(instruction.operands[1])

    def apply(where: Address, type: ir.Type, operand: Value) -> Value:
        return _atomic(state, f"atomic{_ATOMICS[operation]}", where, type, signed, operand)

    if isinstance(value, list):
        parts = zip(_parts(instruction.type), value, strict=True)
        return [apply(address.plus(offset), part, item) for (offset, part), item in parts]
    return apply(address, instruction.type, value)


def compare_exchange(state: State, instruction: ir.Instruction) -> Value:
    pointer, expected, new = instruction.operands
    wanted = state.expression(expected)
    old = _atomic(state, "atomicCAS", state.address(pointer), new.type, None, wanted, state.value(new))
    return [old, state.keep(build.compare("==", old, build.convert(old.type, wanted)))]


def _whole_object(address: Address, size: int) -> Expression | None:
    return places.find(address, lambda ctype: places.size_of(ctype) == size and ctype is not boolean)


def _all_but_padding(address: Address, size: int) -> Expression | None:
    """clang leaves a class's final padding alone, in case a derived class uses it. Nothing does in an array."""

    def fits(ctype: CType) -> bool:
        return (
            isinstance(ctype, Record)
            and max((f.end_bit for f in ctype.fields), default=8) <= size * 8 < ctype.size * 8
        )

    place = places.find(address, fits)
    is_complete = isinstance(place, Name) or (
        isinstance(place, Element) and not build.is_literal(place.operands[1], 0)
    )
    return place if is_complete else None


def copy(state: State, function: str, destination: ir.Value, source: ir.Value, count: ir.Value) -> None:
    """A copy of a whole object is an assignment."""
    size = count.bits if isinstance(count, ir.Number) else 0
    for untyped, typed in ((destination, source), (source, destination)):
        alloca = state.producer(untyped, "alloca")
        if size and alloca and alloca.name not in state.values and alloca.name not in state.hints:
            if whole := _whole_object(state.address(typed), size):
                state.hints[alloca.name] = whole.type
    target = state.address(destination)
    whole = _whole_object(target, size) if size else None
    origin = state.uncast(source)
    if (
        whole
        and isinstance(origin, ir.Global)
        and (constant := state.unit.small_constant(origin.name, whole.type))
    ):
        return state.assign(whole, constant)
    start = state.address(source)
    padded = whole or (_all_but_padding(target, size) if size else None)
    if padded and (same := places.find(start, lambda ctype: ctype is padded.type)):
        return state.assign(padded, same)
    other = _whole_object(start, size) if size else None
    if (
        other
        and is_composite(other.type)
        and (same := places.find(target, lambda ctype: ctype is other.type))
    ):
        return state.assign(same, other)
    if (
        whole
        and other
        and not isinstance(whole.type, AddressType)
        and not isinstance(other.type, AddressType)
    ):
        return state.assign(whole, build.bitcast(whole.type, other))
    pointers = [places.pointer(address, build.VOID_POINTER) for address in (target, start)]
    state.emit(Evaluate, build.action(function, *pointers, build.convert(u64, state.expression(count))))


def fill(state: State, destination: ir.Value, byte: ir.Value, count: ir.Value) -> None:
    address, value = state.address(destination), state.expression(byte)
    whole = _whole_object(address, count.bits) if isinstance(count, ir.Number) and count.bits else None
    if (
        whole
        and build.is_literal(value, 0)
        and not (isinstance(whole.type, ArrayType) and whole.type.size > 4096)
    ):
        return state.assign(whole, build.zero(whole.type))
    arguments = places.pointer(address, build.VOID_POINTER), build.convert(i32, value)
    state.emit(Evaluate, build.action("memset", *arguments, build.convert(u64, state.expression(count))))


def reinterpret(state: State, value: Value, source: ir.Type, target: ir.Type) -> Value:
    """A bitcast to or from a vector."""
    if isinstance(value, list) and isinstance(source, ir.Vector) and source.element == ir.BIT:
        ctype = arithmetic.scalar_type(target, False)
        whole: Expression = build.zero(ctype)
        for position, bit in enumerate(value):
            shifted = build.binary("<<", converted(bit, ctype), build.literal(position))
            whole = state.keep(build.binary("|", whole, shifted))
        return whole
    vector = source if isinstance(source, ir.Vector) else target
    room = state.scratch(state.types.for_ir(vector), source.size)
    write(state, room, source, value)
    return read(state, room, target)
