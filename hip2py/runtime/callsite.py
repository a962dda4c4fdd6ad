"""Where in the host's source the running call was made."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from hip2py.engine.allocations import Origin
from hip2py.errors import Location


class CallSites:
    """Each kind of host supplies its own. `current` must be quick, and `locate` may be slow."""

    def current(self) -> Hashable:
        return None

    def locate(self, site: Hashable) -> Location | None:
        return None

    def locate_crash(self, frames: Sequence[int]) -> Location | None:
        """Given an address in each active call, from the faulting instruction outwards."""
        return None


sites = CallSites()
# The calls that other threads are working for.
_delegated: list[Hashable] = []


def origin() -> Origin:
    """Remember the running call, in case a report has to name it later."""
    site = sites.current()
    return lambda: sites.locate(site)


@contextmanager
def delegating() -> Iterator[None]:
    """A crash in a worker has none of the program's frames on its stack, so the running call is noted."""
    _delegated.append(site := sites.current())
    try:
        yield
    finally:
        _delegated.remove(site)


def crash_location(frames: Sequence[int]) -> Location | None:
    return sites.locate_crash(frames) or next(map(sites.locate, _delegated[:]), None)


def location() -> Location | None:
    return sites.locate(sites.current())
