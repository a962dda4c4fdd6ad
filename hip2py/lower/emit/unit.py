"""What the functions of one kernel share: sites, variables and the scratch memory's layout."""

from hip2py.errors import Hip2pyError, Location
from hip2py.lang.types import round_up
from hip2py.lang.variables import Variable
from hip2py.lower.abi import SCRATCH_MARGIN, SITE_INDEX_SHIFT, SITE_WRITES, Layout, Site
from hip2py.lower.ir import Procedure

# Between shared arrays, so that a pointer just past one is in no other.
_SHARED_GAP = 64


class Unit:
    def __init__(
        self, layout: Layout, native: bool = False, check: bool = False, bounds: bool = True
    ) -> None:
        self.layout = layout
        # Native code is plain C-like code, with no worker, no lanes and no bounds checks.
        self.native = native
        self.check = check
        self.bounds = bounds and not native
        self.sites: dict[Site, int] = {}
        self.statics: dict[Variable | bytes, int] = {}
        self.shared: dict[Variable, int] = {}
        self.functions: dict[Procedure, str] = {}
        self.scratch_bytes = SCRATCH_MARGIN
        self.argument_bytes = 0
        self.private_start = 0
        self.externs: dict[str, Location | None] = {}
        self.polls = False
        self.uses_heap = False

    def site(self, site: Site) -> int:
        """The number that stands for a site in compiled code."""
        index = self.sites.setdefault(site, len(self.sites))
        return index << SITE_INDEX_SHIFT | SITE_WRITES * (site.action != "read") | site.size

    def static(self, static: Variable | bytes) -> int:
        return self.statics.setdefault(static, len(self.statics))

    def reserve(self, size: int) -> int:
        start = round_up(self.scratch_bytes, 64)
        self.scratch_bytes = start + size
        return start

    def place_shared(self, variable: Variable) -> None:
        if variable not in self.shared:
            if variable.align > 4096:
                raise Hip2pyError(f"{variable.name} cannot be aligned to more than 4096", variable.location)
            self.scratch_bytes = round_up(self.scratch_bytes, variable.align)
            self.shared[variable] = self.reserve(variable.type.size + _SHARED_GAP)

    def name(self, procedure: Procedure) -> str:
        """A Python name that no lane operation, and no other function, has."""
        return self.functions.setdefault(procedure, f"{procedure.name.strip('_')}_{len(self.functions)}")
