"""Ties the lines of a translated function to the C++ that they came from.

A translation's `SOURCE_MAP` maps each function's qualified name to an `Entry`, or to None for library
code, whose faults are reported at the line that called it.
"""

import zlib
from collections.abc import Iterable, Mapping

from hip2py.errors import Location

# The checksum of the function's text, its C++ file, and "offset:line:column ..." for its lines.
Entry = tuple[str, str, str]


def checksum(lines: Iterable[str]) -> str:
    text = "\n".join(line.strip() for line in lines)
    return f"{zlib.crc32(text.encode(errors='surrogatepass')):08x}"


def encode(lines: Iterable[str], file: str, positions: Mapping[int, tuple[int, int]]) -> Entry:
    """`lines` run from `def` to the last statement; `positions` maps an index in them to a line and column."""
    table = " ".join(f"{offset}:{line}:{column}" for offset, (line, column) in sorted(positions.items()))
    return checksum(lines), file, table


def decode(entry: Entry, lines: list[str]) -> list[Location] | None:
    """A location for each of `lines`, or None if they were edited."""
    expected, file, table = entry
    if not table or expected != checksum(lines):
        return None
    rows = [[int(number) for number in row.split(":")] for row in table.split()]
    known = {offset: Location(file, line, column) for offset, line, column in rows}
    current = known[rows[0][0]]
    return [current := known.get(offset, current) for offset in range(len(lines))]
