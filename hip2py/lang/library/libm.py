"""The C library's maths, for rare functions and huge arguments. Each active lane makes its own call."""

from __future__ import annotations

from hip2py.lang.functions import extern
from hip2py.lang.types import f64, i32


@extern("sin")
def c_sin(x: f64) -> f64: ...


@extern("cos")
def c_cos(x: f64) -> f64: ...


@extern("tan")
def c_tan(x: f64) -> f64: ...


@extern("asinh")
def c_asinh(x: f64) -> f64: ...


@extern("acosh")
def c_acosh(x: f64) -> f64: ...


@extern("atanh")
def c_atanh(x: f64) -> f64: ...


@extern("erfc")
def c_erfc(x: f64) -> f64: ...


@extern("lgamma")
def c_lgamma(x: f64) -> f64: ...


@extern("tgamma")
def c_tgamma(x: f64) -> f64: ...


@extern("j0")
def c_j0(x: f64) -> f64: ...


@extern("j1")
def c_j1(x: f64) -> f64: ...


@extern("y0")
def c_y0(x: f64) -> f64: ...


@extern("y1")
def c_y1(x: f64) -> f64: ...


@extern("jn")
def c_jn(order: i32, x: f64) -> f64: ...


@extern("yn")
def c_yn(order: i32, x: f64) -> f64: ...


@extern("fmod")
def c_fmod(x: f64, y: f64) -> f64: ...


@extern("remainder")
def c_remainder(x: f64, y: f64) -> f64: ...
