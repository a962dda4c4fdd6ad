"""Accesses whose lanes turn out to be close in memory, as with `i % n`, `i / 3`, `i ^ 4` and `min(i, n)`.

The lanes are taken in pieces of one register. One test of them all decides whether vectors will do.
"""

from hip2py.lang.types import boolean, i32, i64, u32, u64
from hip2py.lower.builder import unsigned_of_size
from hip2py.lower.lanes.code import LIKELY, Code, Value, constant, constants
from hip2py.lower.lanes.numbers import reinterpreted
from hip2py.lower.lanes.places import UNSHARED, Place, index_limit, read, write
from hip2py.lower.lanes.wave import has_all, in_no_lane, pick_words

_MOST_FIELDS = 4
_PAGE_BYTES = 4096


def return_if_near(code: Code, place: Place, value: Value | None, near: int) -> None:
    """In a helper: make the access and return, if each `near` lanes are close enough."""
    pieces = _Pieces(code, place, min(near, code.width, max(code.target.vector_bits // 32, 8)))
    can_pick = pieces.lanes >= 8 and code.target.vector_bits >= 256
    if can_pick and not value and place.scale == place.element.size:
        pieces.return_if_in_windows()
        return pieces.return_if_in_two_rows()
    pieces.return_if_consecutive(value)
    if not value:
        pieces.return_if_same()


class _Pieces:
    def __init__(self, code: Code, place: Place, lanes: int) -> None:
        assert place.indexes and place.mask
        self.code, self.place, self.index, self.mask = code, place, place.indexes, place.mask
        self.lanes = lanes
        self.starts = range(0, code.width, lanes)

    def part(self, vector: Value, start: int) -> Value:
        return self.code.shuffle(vector, range(start, start + self.lanes))

    def of_lane(self, vector: Value, lane: int) -> Value:
        """In every lane, what this lane of its piece holds."""
        return self.code.shuffle(vector, (each - each % self.lanes + lane for each in range(vector.width)))

    def count(self, bytes_needed: int) -> Value:
        """How many indexes, from 0, have this many bytes within the guard."""
        limit = index_limit(self.code, self.place, bytes_needed)
        return self.code.resize(
            self.code.intrinsic("umin", limit, constant(u64, 2**31 - 1)), self.index.element
        )

    def address(self, indexes: Value, start: int) -> Value:
        code = self.code
        index = code.resize(code.extract(indexes, constant(i32, start)), i64)
        return code.byte_offset(self.place.base, code.binary("mul", index, self.place.scale))

    def _follow(self, first: Value, step: int, bytes_needed: int) -> Value:
        """Whether active lanes count up from their piece's first, and every piece is within the guard."""
        code = self.code
        steps = constants(self.index.element, (lane % self.lanes * step for lane in range(code.width)))
        differs = code.binary("icmp ne", self.index, code.binary("add", first, steps))
        outside = code.binary("icmp uge", first, code.spread(self.count(bytes_needed)))
        wrong = code.binary("or", code.binary("and", differs, self.mask), outside)
        return code.binary("icmp eq", code.bits(wrong), 0)

    def return_if_same(self) -> None:
        code, place, first = self.code, self.place, self.of_lane(self.index, 0)

        def spread() -> Value:
            scalars = (read(code, place.element, 0, place.kind, self.address(first, n)) for n in self.starts)
            return code.join([code.spread(scalar, self.lanes) for scalar in scalars])

        code.return_if(self._follow(first, 0, place.element.size), spread)

    def return_if_consecutive(self, value: Value | None) -> None:
        """Or the same field of consecutive records."""
        code, place, size = self.code, self.place, self.place.element.size
        step, fields = max(size // place.scale, 1), max(place.scale // size, 1)
        can_mask = code.target.masks_memory(size) or place.kind in UNSHARED
        if step * place.scale != fields * size or fields > (_MOST_FIELDS if can_mask or not value else 1):
            return
        first, span = self.of_lane(self.index, 0), self.lanes * fields
        holds = self._follow(first, step, span * size)
        masked = can_mask and fields == 1

        def load() -> Value:
            spans = (read(code, place.element, span, place.kind, self.address(first, n)) for n in self.starts)
            return code.join([code.shuffle(whole, range(0, span, fields)) for whole in spans])

        def store() -> None:
            assert value
            pattern = constants(boolean, (n % fields == 0 for n in range(span))) if fields > 1 else None
            for start in self.starts:
                spaced = code.shuffle(value, (start + n // fields for n in range(span)))
                mask = self.part(self.mask, start) if masked else pattern
                write(code, place.kind, self.address(first, start), spaced, mask)

        if value and not masked:
            holds = code.binary("and", holds, has_all(code, self.mask))
        code.return_if(holds, store if value else load, LIKELY)

    def return_if_in_windows(self) -> None:
        """A piece reads a window around its lanes, and each lane picks from it."""
        code, place, index, window = self.code, self.place, self.index, 2 * self.lanes
        size = place.element.size
        count, starts = self.count(size), self.count(window * size)
        ends = code.intrinsic("smin", self.of_lane(index, 0), self.of_lane(index, self.lanes - 1))
        lowest = code.intrinsic(
            "smax", code.binary("sub", ends, self.lanes // 2), constant(index.element, 0, code.width)
        )
        last_start = code.intrinsic("usub.sat", starts, constant(index.element, 1))
        first = code.intrinsic("umin", lowest, code.spread(last_start))
        picks = code.binary("sub", index, first)
        # Past the end of a short object, the rest of its page can be read too.
        in_page = code.binary("and", code.cast("ptrtoint", place.base, u64), _PAGE_BYTES - 1)
        is_readable = code.binary(
            "or",
            code.binary("icmp ne", starts, 0),
            code.binary("icmp ule", in_page, _PAGE_BYTES - window * size),
        )
        room = code.select(
            is_readable,
            code.intrinsic("umin", count, constant(index.element, window)),
            constant(index.element, 0),
        )

        is_inside = in_no_lane(code, code.binary("icmp uge", picks, code.spread(room)), self.mask)
        code.return_if(is_inside, lambda: self._picked([first], picks), LIKELY)

    def return_if_in_two_rows(self) -> None:
        """A piece may end one row and start the next. It reads on from its first lane, and up to its last."""
        code, index, lanes = self.code, self.index, self.lanes
        starts, zero = self.count(lanes * self.place.element.size), constant(index.element, 0, code.width)
        last_start = code.spread(code.binary("sub", starts, 1))
        firsts = [
            code.intrinsic("umin", code.intrinsic("smax", start, zero), last_start)
            for start in (
                self.of_lane(index, 0),
                code.binary("sub", self.of_lane(index, lanes - 1), lanes - 1),
            )
        ]
        early, late = (code.binary("sub", index, first) for first in firsts)
        picks = code.select(code.binary("icmp ult", early, lanes), early, code.binary("add", late, lanes))
        in_neither = code.binary("icmp uge", code.intrinsic("umin", early, late), lanes)
        holds = code.binary("and", in_no_lane(code, in_neither, self.mask), code.binary("icmp ne", starts, 0))
        code.return_if(holds, lambda: self._picked(firsts, picks))

    def _picked(self, firsts: list[Value], picks: Value) -> Value:
        """Each piece reads twice as many elements as it has lanes, in equal parts from each of `firsts`."""
        code, word, kind = self.code, unsigned_of_size(self.place.element.size), self.place.kind
        picks, length, pieces = code.resize(picks, i32), 2 * self.lanes // len(firsts), []
        for n in self.starts:
            whole = code.join([read(code, word, length, kind, self.address(first, n)) for first in firsts])
            pieces.append(self._pick(whole, self.part(picks, n)))
        return code.join(pieces)

    def _pick(self, whole: Value, picks: Value) -> Value:
        code, element = self.code, self.place.element
        if element.size >= 4:
            return reinterpreted(code, element, pick_words(code, whole, picks))
        return reinterpreted(
            code, element, code.resize(pick_words(code, code.resize(whole, u32), picks), whole.element)
        )
