"""The errors that users see as one message, with no traceback."""

from typing import NamedTuple


class Location(NamedTuple):
    file: str
    line: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Picklable(Exception):
    """Survives the way back from a worker process, though its arguments are not those of its `__init__`."""

    def __reduce__(self) -> tuple[object, ...]:
        return Exception.__new__, (type(self), *self.args), vars(self)


class Hip2pyError(Picklable):
    """A problem in the user's input or surroundings. Its text is the whole report."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(f"{location or 'hip2py'}: error: {message}")
        self.message = message
        self.location = location


class BreakpointFound(Hip2pyError):
    """The code must be compiled again, for the debugger, where there is one."""
