"""Copies and fills of memory as loads and stores, so that locals can become registers."""

from collections.abc import Iterator
from itertools import islice

from hip2py.lang.records import RecordType
from hip2py.lang.types import AddressType, ArrayType, CType, boolean, i32, u8, u64, unqualified, void
from hip2py.lower import ir
from hip2py.lower.builder import Builder, unsigned_of_size
from hip2py.lower.ir import Op, const, ptr

# A copy of more scalars than this is a loop.
MOST_PIECES = 64
_COPYING = ir.Access(copying=True)

Pieces = Iterator[tuple[int, CType]]


def machine_type(ctype: CType) -> CType:
    """The type of the op that holds a scalar."""
    ctype = unqualified(ctype)
    return ptr if isinstance(ctype, AddressType) else ctype


def is_aggregate(ctype: CType) -> bool:
    return isinstance(unqualified(ctype), RecordType | ArrayType)


def integer_pieces(start: int, end: int, widest: int = 4) -> Pieces:
    while start < end:
        size = next(size for size in (widest, 4, 2, 1) if start % size == 0 and start + size <= end)
        yield start, unsigned_of_size(size)
        start += size


def scalar_pieces(ctype: CType, start: int = 0) -> Pieces:
    """Scalars that cover every byte of a type, with their offsets."""
    ctype = unqualified(ctype)
    if isinstance(ctype, ArrayType):
        for index in range(ctype.length):
            yield from scalar_pieces(ctype.element, start + index * ctype.element.size)
    elif isinstance(ctype, RecordType):
        done = 0
        for field in sorted(ctype.fields.values(), key=lambda field: (field.bit_offset, -field.end_bit)):
            if field.bit_width is None and done <= field.offset and field.end_bit <= ctype.size * 8:
                yield from integer_pieces(start + done, start + field.offset)
                yield from scalar_pieces(field.type, start + field.offset)
                done = field.offset + field.type.size
        yield from integer_pieces(start + done, start + ctype.size)
    else:
        yield start, u8 if ctype is boolean else machine_type(ctype)


def _each_piece(build: Builder, ctype: CType) -> Iterator[tuple[Op, int, CType]]:
    """Yields an index, its scale and a type, inside a loop where the type has many pieces."""
    pieces = list(islice(scalar_pieces(ctype), MOST_PIECES + 1))
    if len(pieces) <= MOST_PIECES:
        yield from ((const(i32, offset), 1, piece) for offset, piece in pieces)
        return
    sizes = (min(pieces[0][1].size, 8), 4, 2, 1)
    unit = next(size for size in sizes if ctype.size % size == 0)
    with build.count_to(const(i32, ctype.size // unit)) as index:
        yield index, unit, unsigned_of_size(unit)


def copy(build: Builder, target: Op, source: Op, ctype: CType) -> None:
    # All loads come first, so the two may overlap.
    loaded: list[tuple[Op, Op]] = []
    for index, scale, piece in _each_piece(build, ctype):
        value = build.load(build.offset(source, index, scale), piece, _COPYING)
        loaded.append((build.offset(target, index, scale), value))
        if index.name != "const":
            build.store(*loaded.pop(), _COPYING)
    for address, value in loaded:
        build.store(address, value, _COPYING)


def fill(build: Builder, target: Op, byte: int, ctype: CType) -> None:
    for index, scale, piece in _each_piece(build, ctype):
        pattern = const(unsigned_of_size(piece.size), int.from_bytes(bytes([byte]) * piece.size))
        build.store(build.offset(target, index, scale), build.bitcast(pattern, piece))


def initialize(build: Builder, target: Op, source: Op, ctype: CType) -> None:
    """A copy from memory that never changes. If the local is never written either, no copy is made."""
    build.effect("initialize", void, target, source, attr=ctype)


def expand_block_operation(build: Builder, name: str, target: Op, source: Op, count: Op) -> None:
    """memcpy, memmove or memset of any length, as a loop over bytes."""
    with build.count_to(count) as index:
        if name == "memmove":
            backwards = build.binary("lt", build.convert(source, u64), build.convert(target, u64))
            index = build.select(backwards, build.binary("sub", build.binary("sub", count, 1), index), index)
        access = ir.Access(copying=name != "memset")
        byte = (
            build.convert(source, u8)
            if name == "memset"
            else build.load(build.offset(source, index), u8, access)
        )
        build.store(build.offset(target, index), byte, access)
