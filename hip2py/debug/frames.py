"""A compiled function's activation, dressed as the Python frame that pdb expects."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any

from hip2py.debug import values
from hip2py.debug.instrument import RESULT, Site, sites
from hip2py.debug.probes import Activation
from hip2py.lang.types import PointerType, u64


class Variables(MutableMapping[str, Any]):
    """Reads and writes go to the thread's own memory."""

    def __init__(self, activation: int) -> None:
        self._address = activation
        self.activation = values.Record(Activation.__ctype__, activation)
        # Names that were made up at the prompt.
        self._scratch: dict[str, Any] = {}

    @property
    def site(self) -> Site:
        return sites[int(self.activation.site)]

    def _pointee(self, name: str) -> int:
        return int(values.read(u64, self._address + self.site.slots[name].offset))

    def value(self, name: str) -> Any:
        slot = self.site.slots[name]
        if not slot.is_place and isinstance(slot.type, PointerType):
            return values.Pointer(slot.type.target, self._pointee(name))
        return values.read(slot.type, self._pointee(name))

    def __getitem__(self, name: str) -> Any:
        return self.value(name) if name in self.site.slots else self._scratch[name]

    def __setitem__(self, name: str, value: Any) -> None:
        slot = self.site.slots.get(name)
        if slot is None:
            self._scratch[name] = value
        elif slot.is_place:
            values.write(slot.type, self._pointee(name), value)
        else:
            raise TypeError(f"cannot assign to {name}; write {name}[0] for the value there")

    def __delitem__(self, name: str) -> None:
        del self._scratch[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.site.visible, *self._scratch])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return repr(dict(self))


class Frame:
    f_trace = None
    f_trace_lines = True
    f_trace_opcodes = False
    f_lasti = 0

    def __init__(self, activation: int, caller: Any, f_globals: dict[str, Any]) -> None:
        self.f_locals = Variables(activation)
        self.f_back = caller
        self.f_code = self.f_locals.site.function.python.__code__
        self.f_globals = f_globals

    @property
    def f_lineno(self) -> int:
        return self.f_locals.site.line

    @property
    def result(self) -> Any:
        return self.f_locals.value(RESULT) if RESULT in self.f_locals.site.slots else None
