"""The call that hip/detail/checked_copies.h makes when a copy is larger than its host array."""

import linecache
import re

from hip2py.runtime import callsite, findings

_LINES_OF_A_CALL = 8


def __hip2pyHostOverrun(argument: int, room: int, size: int, written: int) -> None:
    text = _argument_text(argument)
    findings.host_overrun(f"`{text}`" if text else "the host array", room, size, bool(written))


def _argument_text(index: int) -> str | None:
    """The first or second argument of the running copy, as the source spells it."""
    if (place := callsite.location()) is None:
        return None
    lines = "".join(linecache.getline(place.file, place.line + more) for more in range(_LINES_OF_A_CALL))
    argument = r"\s*((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+),"
    call = re.match(rf"[^;]*?hipMemcpy\w*\s*\({argument}{argument}", lines[place.column - 1 :])
    return " ".join(call[index + 1].split()) if call else None
