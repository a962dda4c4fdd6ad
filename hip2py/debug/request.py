"""The kernel and thread that the command line chose to debug."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING

from hip2py.engine.settings import settings
from hip2py.errors import Hip2pyError
from hip2py.lower.abi import Dimensions
from hip2py.runtime import ending

if TYPE_CHECKING:
    from hip2py.engine.module import Kernel


class Request:
    def __init__(self, name: str, block: Dimensions, thread: Dimensions) -> None:
        self.name = name
        self.block = block
        self.thread = thread
        self.was_met = False
        self._passed_over: set[str] = set()
        self._launch: tuple[Dimensions, Dimensions] | None = None

    def chooses(self, kernel: Kernel) -> bool:
        """By its name in Python, or by its name in C++, which all instances of a template have."""
        mangled = re.compile(rf"_Z(L|N.*)?{len(self.name)}{re.escape(self.name)}")
        symbols = kernel.module.namespace.get("SYMBOLS", {})
        own = (symbol for symbol, definition in symbols.items() if definition is kernel.function)
        chosen = kernel.name == self.name or any(map(mangled.match, own))
        if not chosen:
            self._passed_over.add(kernel.name)
        return chosen

    def fits(self, grid: Dimensions, block: Dimensions) -> bool:
        self._launch = grid, block
        return all(index < size for index, size in zip(self.block + self.thread, grid + block, strict=True))

    def why_unmet(self) -> str:
        if self._launch:
            return (
                f"no launch of {self.name} had block {self.block} and thread {self.thread}; "
                f"the last had the grid {self._launch[0]} and blocks of {self._launch[1]}"
            )
        launched = ", ".join(sorted(self._passed_over)) or "none"
        return f"no kernel named {self.name} was launched; those launched were: {launched}"


requests: list[Request] = []


def follow(name: str, block: Dimensions, thread: Dimensions) -> None:
    requests.append(request := Request(name, block, thread))
    settings.debugs = request.chooses

    def complain() -> None:
        if not request.was_met:
            print(Hip2pyError(f"--debug: {request.why_unmet()}"), file=sys.stderr)
            ending.spoil()

    ending.last_steps.append(complain)
