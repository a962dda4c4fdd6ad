"""Loads from a small table, which is read whole so that each lane can pick its entry."""

from typing import Any

from hip2py.lang.types import CType, u32, u64
from hip2py.lower.builder import unsigned_of_size
from hip2py.lower.lanes.code import LIKELY, Code, Operation, Value, constant
from hip2py.lower.lanes.gathers import gather_out_of_line
from hip2py.lower.lanes.memory import indexed, inline_while_cheap
from hip2py.lower.lanes.numbers import reinterpreted
from hip2py.lower.lanes.places import Place, place_of
from hip2py.lower.lanes.serial import is_within
from hip2py.lower.lanes.wave import in_no_lane, pick_words

# With more words than these, picking takes longer than a gather or than single loads.
_MOST_WORDS = {512: 256, 256: 64, 128: 0}


@Operation
def look_up(code: Code, element: CType, table: Value, index: Value, entries: int, *where: Any) -> Value:
    place = place_of(element, *where)
    if code.width < 8 or entries * element.size > 4 * _MOST_WORDS[code.target.vector_bits]:
        return indexed(code, place, None)
    bits, attributes = code.bits(place.lanes(code)), inline_while_cheap(code, place, "read")
    return code.helper(
        _look_up, table, index, entries, place._replace(mask=None), bits, attributes=attributes
    )


def _look_up(code: Code, table: Value, index: Value, entries: int, place: Place, bits: Value) -> Value:
    size, mask = place.element.size, code.mask(bits)

    def pick() -> Value:
        word, length = u64 if size == 8 else u32, entries * size
        padded = max(1 << (length - 1).bit_length(), code.target.vector_bits // 32 * word.size)
        entry = unsigned_of_size(size)
        whole = code.shuffle(
            code.load(entry, entries, table),
            (min(n, entries) for n in range(padded // size)),
            constant(entry, 0, entries),
        )
        words, each = code.cast("bitcast", whole, word, padded // word.size), word.size // size
        picked = pick_words(code, words, code.binary("udiv", index, each))
        if each > 1:
            picked = code.binary(
                "lshr", picked, code.binary("mul", code.binary("urem", index, each), 8 * size)
            )
        return reinterpreted(code, place.element, code.resize(picked, entry))

    is_entry = in_no_lane(code, code.binary("icmp uge", index, entries), mask)
    code.return_if(
        code.binary("and", is_within(code, table, entries * size, place.guard), is_entry), pick, LIKELY
    )
    return gather_out_of_line(code, place._replace(mask=mask))
