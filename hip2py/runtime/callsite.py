"""Where in the host's source the running call was made."""

from collections.abc import Hashable, Sequence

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


def origin() -> Origin:
    """Remember the running call, in case a report has to name it later."""
    site = sites.current()
    return lambda: sites.locate(site)


def location() -> Location | None:
    return sites.locate(sites.current())
