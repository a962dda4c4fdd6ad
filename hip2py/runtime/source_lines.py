"""Finds the source line of an address in compiled host code."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from hip2py.errors import Location

_LIBRARY_FOLDERS = ("/usr/include/", "/usr/lib/", str((Path(__file__).parent.parent / "grammar").resolve()))


class _Unit:
    def __init__(self, dwarf: Any, unit: Any) -> None:
        self.dwarf = dwarf
        self.root = unit.get_top_DIE()

    @cached_property
    def program(self) -> Any:
        return self.dwarf.line_program_for_CU(self.root.cu)

    @cached_property
    def rows(self) -> list[Any]:
        states = [entry.state for entry in self.program.get_entries() if entry.state]
        return sorted(states, key=lambda row: (row.address, not row.end_sequence))

    def places(self, address: int) -> list[Location]:
        """The line itself, then the calls through which it was inlined, from the inside out."""
        if not self._covers(self.root, address):
            return []
        index = bisect_right(self.rows, address, key=lambda row: row.address) - 1
        if index < 0 or self.rows[index].end_sequence:
            return []
        # The optimiser gives line 0 to an instruction that it merged from several.
        while index and not self.rows[index].line:
            index -= 1
        row = self.rows[index]
        return [
            self._location(row.file, row.line, row.column),
            *reversed(list(self._calls(self.root, address))),
        ]

    def _calls(self, scope: Any, address: int) -> Iterator[Location]:
        for child in scope.iter_children():
            if child.tag == "DW_TAG_namespace" or self._covers(child, address):
                if child.tag == "DW_TAG_inlined_subroutine":
                    found = (
                        child.attributes.get(f"DW_AT_call_{part}") for part in ("file", "line", "column")
                    )
                    yield self._location(*(attribute.value if attribute else 0 for attribute in found))
                yield from self._calls(child, address)

    def _covers(self, scope: Any, address: int) -> bool:
        attributes = scope.attributes
        if "DW_AT_high_pc" in attributes:
            return bool(0 <= address - attributes["DW_AT_low_pc"].value < attributes["DW_AT_high_pc"].value)
        if "DW_AT_ranges" not in attributes:
            return False
        base = self.root.attributes["DW_AT_low_pc"].value
        for entry in self.dwarf.range_lists().get_range_list_at_offset(
            attributes["DW_AT_ranges"].value, scope.cu
        ):
            if hasattr(entry, "base_address"):
                base = entry.base_address
            elif entry.begin_offset <= address - (0 if entry.is_absolute else base) < entry.end_offset:
                return True
        return False

    def _location(self, file: int, line: int, column: int) -> Location:
        # Before DWARF 5, files and folders count from 1, and folder 0 is the compiler's own.
        first = self.program["version"] < 5
        entry = self.program["file_entry"][file - first]
        folders = [b""] * first + list(self.program["include_directory"])
        parts = self.root.attributes["DW_AT_comp_dir"].value, folders[entry.dir_index], entry.name
        path = Path(os.path.normpath(os.fsdecode(os.path.join(*parts))))
        here = Path.cwd()
        inside = path.is_relative_to(here) and not str(path).startswith(_LIBRARY_FOLDERS)
        return Location(str(path.relative_to(here) if inside else path), line, column or 1)


@cache
def _units(file: str) -> list[_Unit]:
    with open(file, "rb") as stream:
        elf = ELFFile(stream)
        if not elf.has_dwarf_info(strict=True):
            return []
        dwarf = elf.get_dwarf_info(follow_links=False)
    return [
        _Unit(dwarf, unit) for unit in dwarf.iter_CUs() if "DW_AT_stmt_list" in unit.get_top_DIE().attributes
    ]


def places(file: str, offset: int) -> list[tuple[str, int, int, bool]]:
    """Each with whether it is the user's own code, not a header of the system or of hip2py."""
    found = (place for unit in _units(file) for place in unit.places(offset))
    return [
        (*place, not place.file.startswith(_LIBRARY_FOLDERS) and "/ziglang/lib/" not in place.file)
        for place in found
    ]
