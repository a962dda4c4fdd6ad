"""Accesses in which each lane has an index of its own."""

from collections.abc import Callable, Iterator

from hip2py.lang.types import boolean, i32, i64, u64, void
from hip2py.lower.ir import ptr
from hip2py.lower.lanes.code import LIKELY, Code, Value, constant, constants
from hip2py.lower.lanes.places import Place, index_limit, one_by_one, read, write
from hip2py.lower.lanes.serial import distance, guard_parts, room
from hip2py.lower.lanes.wave import first_active, has_all, has_any

_MOST_FIELDS = 4


def _in_no_lane(code: Code, condition: Value, mask: Value) -> Value:
    return code.binary("xor", has_any(code, code.binary("and", condition, mask)), 1)


def _all_within(code: Code, place: Place, index: Value, mask: Value) -> Value:
    if not place.guard:
        return constant(boolean, 1)
    if index.element.size == 8:
        _, start, size = guard_parts(code, place.guard)
        first, places = distance(code, place.base, start), room(code, size, place.element.size)
        offsets = code.binary("add", code.binary("mul", index, place.scale), code.spread(first))
        return _in_no_lane(code, code.binary("icmp uge", offsets, code.spread(places)), mask)
    count = code.resize(code.intrinsic("umin", index_limit(code, place), constant(u64, 2**31)), index.element)
    return _in_no_lane(code, code.binary("icmp uge", index, code.spread(count)), mask)


def with_indexes(code: Code, place: Place) -> Place:
    """Lanes that are a fixed step apart, as any others are given."""
    if place.indexes:
        return place
    base = code.byte_offset(place.base, min(place.scale, 0) * (code.width - 1))
    index = constants(i32, range(code.width)[:: 1 if place.scale > 0 else -1])
    return place._replace(base=base, indexes=index, scale=abs(place.scale))


def scattered(
    code: Code, place: Place, bits: Value, value: Value | None, maybe_regular: bool
) -> Value | None:
    assert place.indexes
    mask = code.cast("bitcast", bits, boolean, code.width)
    # A valid index of 32 bits is below 2**31, so its sign does not matter.
    index = place.indexes._replace(element=i32 if place.indexes.element.size == 4 else i64)
    size = min(code.width, max(code.target.vector_bits // 32, 8))

    def by_register() -> Value | None:
        if not maybe_regular and _has_instruction(code, place, value):
            return _by_instruction(code, place._replace(indexes=index, mask=mask), value)
        parts = []
        for start in range(0, code.width, size):
            own_index, own_mask, *own_value = (
                code.shuffle(x, range(start, start + size)) for x in (index, mask, value) if x
            )
            parts.append(
                code.helper(
                    _store if value else _load, place._replace(indexes=own_index, mask=own_mask), *own_value
                )
            )
        return None if value else code.join(parts)

    code.return_if(_all_within(code, place, index, mask), by_register, LIKELY)
    return one_by_one(code, place._replace(mask=mask), "write" if value else "read", *filter(None, [value]))


def _has_instruction(code: Code, place: Place, value: Value | None) -> bool:
    return (
        place.element.size >= 4
        and code.target.vector_bits >= (512 if value else 256)
        and place.kind != "volatile"
    )


def _by_instruction(code: Code, place: Place, value: Value | None) -> Value:
    assert place.indexes and place.mask
    index, scale, zero = place.indexes, place.scale, constant(place.element, 0, place.indexes.width)
    addresses = code.emit(ptr, index.width, f"getelementptr [{scale} x i8], {place.base}, {index}")
    types = f"{zero.suffix}.{addresses.suffix}"
    if value:
        return code.call(f"llvm.masked.scatter.{types}", void, 0, value, addresses, place.mask)
    return code.call(f"llvm.masked.gather.{types}", place.element, index.width, addresses, place.mask, zero)


class _Register:
    """One register's worth of lanes, at least one of them active."""

    def __init__(self, code: Code, place: Place) -> None:
        assert place.indexes and place.mask
        self.code, self.place, self.index, self.mask = code, place, place.indexes, place.mask
        self.width = self.index.width
        # How many elements apart neighbouring indexes are.
        self.fields = max(place.scale // place.element.size, 1)
        self.lane = first_active(code, self.mask)
        self.leader = code.extract(self.index, self.lane)

    def address(self, position: Value) -> Value:
        return self.code.emit(
            ptr, 0, f"getelementptr [{self.place.scale} x i8], {self.place.base}, {position}"
        )

    def follows(self, first: Value, step: int) -> Value:
        code, steps = self.code, constants(self.index.element, (lane * step for lane in range(self.width)))
        expected = code.binary("add", code.spread(first, self.width), steps)
        return _in_no_lane(code, code.binary("icmp ne", self.index, expected), self.mask)

    def return_if_consecutive(self, access: Callable[[Value], Value | None]) -> None:
        """Lanes often turn out to be neighbours in memory. `access` then gets the address of the first."""
        code, size, scale = self.code, self.place.element.size, self.place.scale
        step, masks = max(size // scale, 1), code.target.masks_memory(size)
        if step * scale != size and not (masks and scale % size == 0 and self.fields <= _MOST_FIELDS):
            return
        first = code.binary(
            "sub", self.leader, code.binary("mul", code.resize(self.lane, self.index.element), step)
        )
        holds = self.follows(first, step)
        if not masks or self.fields > 1:
            holds = code.binary("and", holds, has_all(code, self.mask))
        code.return_if(holds, lambda: access(self.address(first)))

    def read_consecutive(self, start: Value) -> Value:
        code, place, span = self.code, self.place, self.width * self.fields
        mask, zero = self._span_mask(), constant(place.element, 0, span)
        if mask is None:
            return read(code, place.element, span, place.kind, start)
        whole = code.call(f"llvm.masked.load.{zero.suffix}.p0", place.element, span, start, mask, zero)
        return code.shuffle(whole, range(0, span, self.fields))

    def write_consecutive(self, start: Value, value: Value) -> None:
        spaced = self.code.shuffle(value, (place // self.fields for place in range(self.width * self.fields)))
        write(self.code, "global", start, spaced, self._span_mask())

    def _span_mask(self) -> Value | None:
        if not self.code.target.masks_memory(self.place.element.size):
            return None
        pattern = (place % self.fields == 0 for place in range(self.width * self.fields))
        return self.mask if self.fields == 1 else constants(boolean, pattern)

    def scalars(self, vector: Value) -> Iterator[Value]:
        """For when the CPU has no instruction. Idle lanes repeat the first active one, so none needs a branch."""
        code, size = self.code, vector.element.size
        filled = code.select(self.mask, vector, code.spread(code.extract(vector, self.lane), self.width))
        buffer = code.allocate(size * self.width)
        code.do(f"store {filled}, {buffer}, align 64")
        # Volatile, or LLVM would take the lanes out of the register, which is slower.
        return (
            read(code, vector.element, 0, "volatile", code.byte_offset(buffer, size * lane))
            for lane in range(self.width)
        )


def _load(code: Code, place: Place) -> Value:
    assert place.mask
    element, zero = place.element, constant(place.element, 0, place.mask.width)
    code.return_if(code.binary("xor", has_any(code, place.mask), 1), lambda: zero)
    lanes = _Register(code, place)
    lanes.return_if_consecutive(lanes.read_consecutive)
    code.return_if(
        lanes.follows(lanes.leader, 0),
        lambda: code.spread(read(code, element, 0, place.kind, lanes.address(lanes.leader)), zero.width),
    )
    if _has_instruction(code, place, None):
        return _by_instruction(code, place, None)
    result = zero
    for lane, position in enumerate(lanes.scalars(lanes.index)):
        result = code.like(
            zero,
            f"insertelement {result}, {read(code, element, 0, place.kind, lanes.address(position))}, i32 {lane}",
        )
    return result


def _store(code: Code, place: Place, value: Value) -> None:
    assert place.mask
    code.return_if(code.binary("xor", has_any(code, place.mask), 1), lambda: None)
    lanes = _Register(code, place)
    lanes.return_if_consecutive(lambda start: lanes.write_consecutive(start, value))
    if _has_instruction(code, place, value):
        _by_instruction(code, place, value)
        return
    for position, scalar in zip(lanes.scalars(lanes.index), lanes.scalars(value), strict=True):
        write(code, place.kind, lanes.address(position), scalar, None)
