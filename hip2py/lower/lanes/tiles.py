"""Tiles: the next stretch of each lane's row, transposed so that a turn of a loop takes one vector."""

from typing import Any

from hip2py.lang.types import CType, boolean, i64, u32, u64
from hip2py.lower.builder import unsigned_of_size
from hip2py.lower.lanes import gathers
from hip2py.lower.lanes.code import LIKELY, Code, Operation, Value, constant, constants
from hip2py.lower.lanes.numbers import reinterpreted
from hip2py.lower.lanes.places import Place, place_of
from hip2py.lower.lanes.serial import distance, guard_parts, prefetch, room
from hip2py.lower.lanes.wave import has_any

# Where a tile's state keeps the rows' position in it, whether it holds them, and whether it may.
_POSITION, _IS_FILLED, _IS_ALLOWED = 0, 4, 5
_PAST_ANY_TILE = 1 << 16


def _put(code: Code, state: Value, part: int, value: Value) -> None:
    code.do(f"store {value}, {code.byte_offset(state, part)}, align 1")


def _get(code: Code, state: Value, part: int) -> Value:
    return code.load(u32 if part == _POSITION else boolean, 0, code.byte_offset(state, part))


def _side(code: Code, unit: int) -> int:
    """A tile is made of squares with a register for each row."""
    return min(code.target.vector_bits // 8 // unit, code.width)


@Operation
def empty_tile(code: Code, state: Value, is_allowed: Value) -> None:
    _put(code, state, _POSITION, constant(u32, _PAST_ANY_TILE))
    _put(code, state, _IS_ALLOWED, is_allowed)


@Operation
def advance_tile(
    code: Code, words: Value, state: Value, unit: int, step: int, reach: int, *where: Any
) -> None:
    """`reach` is how many bytes of each row this turn will read."""
    code.helper(_advance, words, state, step, reach, place_of(unsigned_of_size(unit), *where))


def _advance(code: Code, words: Value, state: Value, step: int, reach: int, place: Place) -> None:
    room_left = _side(code, place.element.size) * place.element.size - reach
    position = code.binary("add", _get(code, state, _POSITION), step)
    _put(code, state, _POSITION, position)
    code.return_if(code.binary("icmp sle", position, room_left), lambda: None, LIKELY)
    _put(code, state, _POSITION, constant(u32, 0))
    _put(code, state, _IS_FILLED, constant(boolean, 0))
    is_allowed = code.binary("and", _get(code, state, _IS_ALLOWED), int(room_left >= 0))
    code.return_if(code.binary("xor", is_allowed, 1), lambda: None)
    bits = code.bits(place.lanes(code))
    _put(
        code,
        state,
        _IS_FILLED,
        code.helper(_fill, words, place._replace(mask=None), bits, attributes="noinline"),
    )


def _fill(code: Code, words: Value, place: Place, bits: Value) -> Value:
    """Fails if a row would pass the end of its object."""
    assert place.guard
    unit, mask = place.element.size, code.mask(bits)
    side, (_, start, size) = _side(code, unit), guard_parts(code, place.guard)
    indexes = code.resize(place.indexes, i64) if place.indexes else constants(i64, range(code.width))
    offsets = code.binary(
        "add", code.binary("mul", indexes, place.scale), code.spread(distance(code, place.base, start))
    )
    outside = code.binary("icmp uge", offsets, code.spread(room(code, size, side * unit)))
    code.return_if(has_any(code, code.binary("and", outside, mask)), lambda: constant(boolean, 0))
    rows = code.allocate(8 * code.width)
    code.do(f"store {code.select(mask, offsets, constant(i64, 0, code.width))}, {rows}, align 64")
    for lane in range(0, code.width, side):
        target, own_rows = code.byte_offset(words, lane * unit), code.byte_offset(rows, lane * 8)
        code.helper(_transpose, place.element, target, start, own_rows, attributes="noinline")
    return constant(boolean, 1)


def _transpose(code: Code, word: CType, target: Value, start: Value, offsets: Value) -> None:
    side = _side(code, word.size)
    addresses = [
        code.byte_offset(start, code.load(u64, 0, code.byte_offset(offsets, 8 * n))) for n in range(side)
    ]
    rows = [code.load(word, side, address) for address in addresses]
    for address in addresses:
        prefetch(code, code.byte_offset(address, 128))
    for half in (1 << power for power in reversed(range(side.bit_length() - 1))):
        # Exchanges the two off-diagonal quarters of every square that is twice `half` across.
        upper = [side + n - half if n & half else n for n in range(side)]
        lower = [side + n if n & half else n + half for n in range(side)]
        rows = [
            code.shuffle(rows[n & ~half], lower if n & half else upper, rows[n | half]) for n in range(side)
        ]
    for number, row in enumerate(rows):
        code.do(f"store {row}, {code.byte_offset(target, number * code.width * word.size)}, align 1")


@Operation
def load_tiled(code: Code, element: CType, words: Value, state: Value, offset: int, *where: Any) -> Value:
    return code.helper(
        _load_tiled, words, state, offset, gathers.with_indexes(code, place_of(element, *where))
    )


def _load_tiled(code: Code, words: Value, state: Value, offset: int, place: Place) -> Value:
    def from_tile() -> Value:
        size = place.element.size
        word, position = (
            unsigned_of_size(max(size, 4)),
            code.binary("add", _get(code, state, _POSITION), offset),
        )
        start = code.binary("mul", code.binary("and", position, -word.size), code.width)
        value = code.load(word, code.width, code.byte_offset(words, code.resize(start, i64)))
        if size < 4:
            shift = code.spread(code.binary("mul", code.binary("and", position, 3), 8))
            value = code.resize(code.binary("lshr", value, shift), unsigned_of_size(size))
        return reinterpreted(code, place.element, value)

    code.return_if(_get(code, state, _IS_FILLED), from_tile, LIKELY)
    return gathers.gather_out_of_line(code, place)
