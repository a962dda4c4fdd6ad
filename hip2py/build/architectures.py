"""Reads the value of --offload-arch."""

import re

from hip2py.errors import Hip2pyError
from hip2py.target import architecture_for, warp_size_of


def architecture_named(name: str) -> str:
    """One real GPU's name, with no features such as `:xnack+`. The usual one stands for a whole family."""
    processor = name.partition(":")[0]
    if re.fullmatch(r"gfx[0-9]{1,2}[0-9a-f]{2}", processor):
        return processor
    if re.fullmatch(r"gfx[0-9-]+-generic|amdgcnspirv", processor):
        return architecture_for(warp_size_of(processor))
    raise Hip2pyError(f"{name!r} is not an AMD GPU; name one such as gfx90a or gfx1100")
