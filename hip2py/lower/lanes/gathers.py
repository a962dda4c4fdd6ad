"""Accesses in which each lane has an index of its own."""

from collections.abc import Iterator

from hip2py.lang.types import boolean, i32, i64, u64, void
from hip2py.lower.ir import ptr
from hip2py.lower.lanes import neighbours
from hip2py.lower.lanes.code import LIKELY, Code, Value, constant, constants
from hip2py.lower.lanes.places import Place, index_limit, one_by_one, out_of_line, read, write
from hip2py.lower.lanes.serial import access, distance, guard_parts, room
from hip2py.lower.lanes.wave import first_active, has_all, in_no_lane


def all_within(code: Code, place: Place) -> Value:
    assert place.indexes
    index, mask = place.indexes, place.lanes(code)
    if not place.guard:
        return constant(boolean, 1)
    if index.element.size == 8:
        _, start, size = guard_parts(code, place.guard)
        first, places = distance(code, place.base, start), room(code, size, place.element.size)
        offsets = code.binary("add", code.binary("mul", index, place.scale), code.spread(first))
        return in_no_lane(code, code.binary("icmp uge", offsets, code.spread(places)), mask)
    count = code.resize(code.intrinsic("umin", index_limit(code, place), constant(u64, 2**31)), index.element)
    return in_no_lane(code, code.binary("icmp uge", index, code.spread(count)), mask)


def with_indexes(code: Code, place: Place) -> Place:
    """Lanes that are a fixed step apart, as any others are given."""
    if place.indexes:
        return place
    base = code.byte_offset(place.base, min(place.scale, 0) * (code.width - 1))
    index = constants(i32, range(code.width)[:: 1 if place.scale > 0 else -1])
    return place._replace(base=base, indexes=index, scale=abs(place.scale))


def scattered(code: Code, place: Place, bits: Value, value: Value | None, near: int) -> Value | None:
    """In a helper. Each `near` lanes in a row are likely to be close in memory; none are if it is 0."""
    assert place.indexes
    mask = code.mask(bits)
    # A valid index of 32 bits is below 2**31, so its sign does not matter.
    index = place.indexes._replace(element=i32 if place.indexes.element.size == 4 else i64)
    signed = place._replace(indexes=index, mask=mask)
    if near and place.guard:
        neighbours.return_if_near(code, signed, value, near)
    move = _by_instruction if _has_instruction(code, place, value) else _by_scalars
    fits = all_within(code, signed)
    if value:
        # A scatter takes as long for one lane as for all, so a loop over a few is shorter.
        few = code.width // (4 if move is _by_scalars else 8)
        fits = code.binary("and", fits, code.binary("icmp ugt", code.intrinsic("ctpop", bits), few))
    code.return_if(fits, lambda: move(code, place, index, mask, value), LIKELY)
    return one_by_one(code, place._replace(mask=mask), "write" if value else "read", *filter(None, [value]))


def gather_out_of_line(code: Code, place: Place) -> Value:
    bits, attributes = code.bits(place.lanes(code)), out_of_line("read", place.kind)
    return code.helper(scattered, place._replace(mask=None), bits, None, 0, attributes=attributes)


def _has_instruction(code: Code, place: Place, value: Value | None) -> bool:
    return (
        place.element.size >= 4
        and code.target.vector_bits >= (512 if value else 256)
        and place.kind != "volatile"
    )


def _addresses(code: Code, place: Place, index: Value) -> Value:
    return code.emit(ptr, index.width, f"getelementptr [{place.scale} x i8], {place.base}, {index}")


def _by_instruction(code: Code, place: Place, index: Value, mask: Value, value: Value | None) -> Value | None:
    addresses, zero = _addresses(code, place, index), constant(place.element, 0, index.width)
    types = f"{zero.suffix}.{addresses.suffix}"
    if value:
        return code.call(f"llvm.masked.scatter.{types}", void, 0, value, addresses, mask)
    return code.call(f"llvm.masked.gather.{types}", place.element, index.width, addresses, mask, zero)


def _by_scalars(code: Code, place: Place, index: Value, mask: Value, value: Value | None) -> Value | None:
    addresses = (_addresses(code, place, position) for position in _scalars(code, index, mask))
    if value:
        for address, scalar in zip(addresses, _scalars(code, value, mask), strict=True):
            write(code, place.kind, address, scalar, None)
        return None
    size = place.element.size
    buffer = code.allocate(size * code.width)
    for lane, address in enumerate(addresses):
        code.do(
            f"store {read(code, place.element, 0, place.kind, address)}, {code.byte_offset(buffer, lane * size)}"
        )
    return code.load(place.element, code.width, buffer, 64)


def _scalars(code: Code, vector: Value, mask: Value) -> Iterator[Value]:
    """Idle lanes repeat the first active one, so none needs a branch."""
    size = vector.element.size
    filled = code.select(mask, vector, code.spread(code.extract(vector, first_active(code, mask))))
    buffer = code.allocate(size * code.width)
    code.do(f"store {filled}, {buffer}, align 64")
    # Volatile, or LLVM would take the lanes out of the register, which is slower.
    return (
        read(code, vector.element, 0, "volatile", code.byte_offset(buffer, size * lane))
        for lane in range(code.width)
    )


def update_unshared(code: Code, place: Place, bits: Value, how: str, *values: Value) -> Value:
    """In a helper: atomics on memory that is one worker's own. A whole group within bounds needs no loop."""
    assert place.indexes
    index, mask = place.indexes, code.mask(bits)
    place = place._replace(mask=mask)

    def each_in_turn() -> Value:
        every = constant(boolean, 1, code.width)
        olds = constant(place.element, 0, code.width)
        for lane, position in enumerate(_scalars(code, index, every)):
            operands = (code.extract(value, constant(i32, lane)) for value in values)
            old = access(code, place.element, how, place.kind, _addresses(code, place, position), *operands)
            olds = code.like(olds, f"insertelement {olds}, {old}, i32 {lane}")
        return olds

    code.return_if(code.binary("and", has_all(code, mask), all_within(code, place)), each_in_turn)
    return one_by_one(code, place, how, *values)
