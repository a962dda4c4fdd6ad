"""The units that are lifted together, and what they share."""

from __future__ import annotations

import os
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from hip2py.errors import Hip2pyError
from hip2py.lang.types import CType
from hip2py.lift.tree.definitions import Function, GlobalVariable
from hip2py.lift.tree.syntax import Untranslatable
from hip2py.symbols import demangle

if TYPE_CHECKING:
    from hip2py.lift.units.unit import Unit


class Program:
    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.types: dict[object, CType] = {}
        # What several units define alike, or only declare, is lifted once.
        self.common: dict[object, Function | GlobalVariable] = {}
        self._unfinished: dict[Function | GlobalVariable, Unit] = {}
        self._queue: list[Function | GlobalVariable] = []

    @cached_property
    def _definers(self) -> dict[tuple[str, str], list[Unit]]:
        definers = defaultdict(list)
        for unit in self.units:
            for name in unit.exported():
                definers[unit.side, name].append(unit)
        return definers

    def home(self, unit: Unit, name: str) -> Unit:
        """The unit that defines what `unit` names. Of several programs in one tree, the nearest is meant."""
        others = [] if unit.defines(name) else self._definers.get((unit.side, name), [])
        return max(others, key=lambda other: len(os.path.commonpath([unit.path, other.path])), default=unit)

    @cached_property
    def address_taken(self) -> set[tuple[str, str]]:
        return {(unit.side, name) for unit in self.units for name in unit.address_taken()}

    @cached_property
    def catches_exceptions(self) -> bool:
        return any(unit.catches_exceptions() for unit in self.units)

    @cached_property
    def ambiguous_types(self) -> set[str]:
        """The names that different programs of a tree give to different classes."""
        places = defaultdict(set)
        for unit in self.units if len({unit.path for unit in self.units}) > 1 else ():
            for name, place in unit.own_records.items():
                places[name].add(place)
        return {name for name, found in places.items() if len(found) > 1}

    def schedule(self, definition: Function | GlobalVariable, unit: Unit) -> None:
        self._unfinished[definition] = unit
        self._queue.append(definition)

    def finish(self, definition: Function | GlobalVariable) -> None:
        """Lift a function's body or a variable's initialiser, unless that has begun already."""
        if unit := self._unfinished.pop(definition, None):
            try:
                unit.finish(definition)
            except Untranslatable as problem:
                message = f"cannot translate {problem}, in {demangle(definition.symbol)}"
                raise Hip2pyError(message, definition.location) from None

    def finish_all(self) -> None:
        for definition in self._queue:
            self.finish(definition)
