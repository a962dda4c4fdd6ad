"""What the functions of one kernel share: their globals and the places where they can fail."""

from hip2py.cuda import library
from hip2py.cuda.limits import USUAL_SHARED_BYTES
from hip2py.errors import Location
from hip2py.lang.types import round_up
from hip2py.lang.variables import Variable
from hip2py.lower.abi import Layout, Site
from hip2py.lower.ir import Procedure
from hip2py.lower.lanes.code import Module
from hip2py.lower.target import Target

ENTRY = "kernel"
# A constant array that the loader fills: these two words, then the address of each device variable.
TABLE = "table"
FAULT_RECORD, FIRST_SITE, FIRST_VARIABLE = range(3)


class Unit:
    def __init__(self, layout: Layout, shared: list[Variable], waits: bool) -> None:
        self.layout = layout
        self.module = Module(Target("nvptx", "", 0))
        # Whether threads may wait for each other in loops, where one that only left would hang the rest.
        self.waits = waits
        # Whether any barrier counts votes.
        self.counts = False
        self.sites: dict[Site, int] = {}
        self.variables: dict[Variable, int] = {}
        self.externs: dict[str, Location | None] = {}
        self._names: dict[object, str] = {}
        self.shared: dict[Variable, int] = {}
        self.shared_bytes = 0
        for variable in shared:
            self.shared[variable] = round_up(self.shared_bytes, variable.align)
            self.shared_bytes = self.shared[variable] + variable.type.size
        # Where the kernel's own dynamic shared memory starts, if its static arrays must be in front of it.
        self.dynamic_start = 0
        if self.shared_bytes > USUAL_SHARED_BYTES:
            self.dynamic_start = round_up(self.shared_bytes, 128)

    def name(self, thing: Procedure | Variable | bytes) -> str:
        return self._names.setdefault(thing, f"{type(thing).__name__.lower()}_{len(self._names)}")

    def site(self, site: Site) -> int:
        return self.sites.setdefault(site, len(self.sites))

    def _define(self, name: str, space: int, definition: str) -> str:
        self.module.definitions[name] = f"@{name} = {definition}"
        return f"addrspacecast (ptr addrspace({space}) @{name} to ptr)"

    def constant_address(self, static: Variable | bytes) -> str | None:
        """Device variables have none: all kernels share them, so they are found through the table."""
        name = self.name(static)
        if isinstance(static, bytes):
            text = "".join(f"\\{byte:02X}" for byte in static)
            return self._define(
                name, 1, f'private addrspace(1) constant [{len(static)} x i8] c"{text}", align 16'
            )
        storage = f"[{static.type.size} x i8]"
        if static is library.arrivals:
            return self._define(name, 1, f"internal addrspace(1) global {storage} zeroinitializer, align 4")
        if static.space == "shared" and not self.dynamic_start:
            return self._define(
                name, 3, f"internal addrspace(3) global {storage} undef, align {static.align}"
            )
        if static.space in ("shared", "dynamic_shared"):
            start = self._define("dynamic", 3, "external addrspace(3) global [0 x i8], align 128")
            return f"getelementptr (i8, ptr {start}, i64 {self.shared.get(static, self.dynamic_start)})"
        return None

    def table_index(self, variable: Variable) -> int:
        return FIRST_VARIABLE + self.variables.setdefault(variable, len(self.variables))

    def globals(self) -> list[str]:
        if not (self.variables or self.sites):  # Every launch would pay for a bank of constants.
            return list(self.module.definitions.values())
        words = FIRST_VARIABLE + len(self.variables)
        table = (
            f"@{TABLE} = addrspace(4) externally_initialized global [{words} x i64] zeroinitializer, align 8"
        )
        return [table, *self.module.definitions.values()]
