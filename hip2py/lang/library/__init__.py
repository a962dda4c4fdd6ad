"""HIP's device library, written in the kernel language. docs/device-library.md lists it."""

from hip2py.lang.library import (
    amdgcn,
    block,
    exponentials,
    floats,
    integers,
    openmp,
    rounding,
    single,
    special,
    trigonometry,
    warp,
)
from hip2py.lang.library.amdgcn import *  # noqa: F403
from hip2py.lang.library.block import *  # noqa: F403
from hip2py.lang.library.exponentials import *  # noqa: F403
from hip2py.lang.library.floats import *  # noqa: F403
from hip2py.lang.library.integers import *  # noqa: F403
from hip2py.lang.library.openmp import *  # noqa: F403
from hip2py.lang.library.rounding import *  # noqa: F403
from hip2py.lang.library.single import *  # noqa: F403
from hip2py.lang.library.special import *  # noqa: F403
from hip2py.lang.library.trigonometry import *  # noqa: F403
from hip2py.lang.library.warp import *  # noqa: F403

__all__: list[str] = []
__all__ += amdgcn.__all__
__all__ += block.__all__
__all__ += exponentials.__all__
__all__ += floats.__all__
__all__ += integers.__all__
__all__ += openmp.__all__
__all__ += rounding.__all__
__all__ += single.__all__
__all__ += special.__all__
__all__ += trigonometry.__all__
__all__ += warp.__all__
