"""What the user chose about how a source is compiled."""

from dataclasses import dataclass

from hip2py.target import architecture_for


@dataclass(frozen=True)
class CompileOptions:
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    undefines: tuple[str, ...] = ()  # applied after the defines
    std: str | None = None  # None is C++17 for C++, and clang's default for C
    optimization: str = "2"  # of host code; kernels are always optimised
    warp_size: int = 64
    offload_arch: str | None = None  # None is the usual device of that warp size
    fast_math: bool = False
    openmp: bool = False
    warnings: bool = False
    language: str | None = None  # as after clang's -x; None goes by the file's extension
    flags: tuple[str, ...] = ()  # given to clang as they are, on both sides
    host_flags: tuple[str, ...] = ()

    @property
    def architecture(self) -> str:
        return self.offload_arch or architecture_for(self.warp_size)
