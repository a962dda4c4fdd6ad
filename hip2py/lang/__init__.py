"""Everything that a translation, or a kernel written by hand, imports. See docs/language.md."""

from hip2py.lang import cxx, library, primitives
from hip2py.lang.cxx import *  # noqa: F403
from hip2py.lang.functions import device, extern, kernel
from hip2py.lang.library import *  # noqa: F403
from hip2py.lang.primitives import *  # noqa: F403
from hip2py.lang.records import Enum, Struct, Union, at, bits
from hip2py.lang.types import (
    Array,
    Func,
    Ptr,
    Ref,
    Volatile,
    bf16,
    f16,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
    i128,
    inf,
    nan,
    sizeof,
    u8,
    u16,
    u32,
    u64,
    u128,
    void,
)
from hip2py.lang.variables import constant_var, device_var, dynamic_shared, extern_var, managed_var, shared

__all__ = [
    *("Array", "Enum", "Func", "Ptr", "Ref", "Struct", "Union", "Volatile", "at", "bits", "sizeof", "void"),
    *("i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128", "f16", "bf16", "f32", "f64"),
    *("inf", "nan", "device", "extern", "kernel"),
    *("constant_var", "device_var", "dynamic_shared", "extern_var", "managed_var", "shared"),
]
__all__ += cxx.__all__
__all__ += primitives.__all__
__all__ += library.__all__
