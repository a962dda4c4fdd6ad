"""C's names for the maths functions in single precision."""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.library.exponentials import (
    cbrt,
    cosh,
    exp,
    exp2,
    exp10,
    expm1,
    log,
    log1p,
    log2,
    log10,
    pow,
    powi,
    rcbrt,
    rsqrt,
    sinh,
    tanh,
)
from hip2py.lang.library.floats import (
    fdim,
    frexp,
    ilogb,
    ldexp,
    logb,
    lrint,
    lround,
    modf,
    nearbyint,
    nextafter,
    round,
    scalbln,
)
from hip2py.lang.library.special import (
    acosh,
    asinh,
    atanh,
    cyl_bessel_i0,
    cyl_bessel_i1,
    erf,
    erfc,
    erfcinv,
    erfcx,
    erfinv,
    fmod,
    hypot,
    j0,
    j1,
    jn,
    lgamma,
    norm,
    norm3d,
    norm4d,
    normcdf,
    normcdfinv,
    remainder,
    remquo,
    rhypot,
    rnorm,
    rnorm3d,
    rnorm4d,
    tgamma,
    y0,
    y1,
    yn,
)
from hip2py.lang.library.trigonometry import (
    acos,
    asin,
    atan,
    atan2,
    cos,
    cospi,
    sin,
    sincos,
    sincospi,
    sinpi,
    tan,
)
from hip2py.lang.primitives import ceil, copysign, fabs, floor, fma, fmax, fmin, rint, sqrt, trunc
from hip2py.lang.types import Ptr, f32, i32, i64

__all__ = """
    roundf nearbyintf lrintf llrintf lroundf llroundf modff frexpf logbf ilogbf ldexpf scalbnf scalblnf
    nextafterf fdimf expf exp2f exp10f expm1f logf log2f log10f log1pf powf powif cbrtf rcbrtf rsqrtf sinhf
    coshf tanhf sinf cosf tanf sincosf sinpif cospif sincospif asinf acosf atanf atan2f erff erfcf erfcxf
    erfinvf erfcinvf normcdff normcdfinvf asinhf acoshf atanhf lgammaf tgammaf j0f j1f jnf y0f y1f ynf
    cyl_bessel_i0f cyl_bessel_i1f hypotf rhypotf norm3df rnorm3df norm4df rnorm4df normf rnormf fmodf
    remainderf remquof sqrtf floorf ceilf truncf rintf fabsf copysignf fminf fmaxf fmaf fdividef
""".split()


@device
def roundf(x: f32) -> f32:
    return round(x)


@device
def nearbyintf(x: f32) -> f32:
    return nearbyint(x)


@device
def lrintf(x: f32) -> i64:
    return lrint(x)


@device
def lroundf(x: f32) -> i64:
    return lround(x)


@device
def modff(x: f32, whole: Ptr[f32]) -> f32:
    return modf(x, whole)


@device
def frexpf(x: f32, exponent: Ptr[i32]) -> f32:
    return frexp(x, exponent)


@device
def logbf(x: f32) -> f32:
    return logb(x)


@device
def ilogbf(x: f32) -> i32:
    return ilogb(x)


@device
def ldexpf(x: f32, exponent: i32) -> f32:
    return ldexp(x, exponent)


@device
def scalblnf(x: f32, exponent: i64) -> f32:
    return scalbln(x, exponent)


@device
def nextafterf(x: f32, toward: f32) -> f32:
    return nextafter(x, toward)


@device
def fdimf(x: f32, y: f32) -> f32:
    return fdim(x, y)


@device
def expf(x: f32) -> f32:
    return exp(x)


@device
def exp2f(x: f32) -> f32:
    return exp2(x)


@device
def exp10f(x: f32) -> f32:
    return exp10(x)


@device
def expm1f(x: f32) -> f32:
    return expm1(x)


@device
def logf(x: f32) -> f32:
    return log(x)


@device
def log2f(x: f32) -> f32:
    return log2(x)


@device
def log10f(x: f32) -> f32:
    return log10(x)


@device
def log1pf(x: f32) -> f32:
    return log1p(x)


@device
def powf(x: f32, y: f32) -> f32:
    return pow(x, y)


@device
def powif(x: f32, n: i32) -> f32:
    return powi(x, n)


@device
def cbrtf(x: f32) -> f32:
    return cbrt(x)


@device
def rcbrtf(x: f32) -> f32:
    return rcbrt(x)


@device
def rsqrtf(x: f32) -> f32:
    return rsqrt(x)


@device
def sinhf(x: f32) -> f32:
    return sinh(x)


@device
def coshf(x: f32) -> f32:
    return cosh(x)


@device
def tanhf(x: f32) -> f32:
    return tanh(x)


@device
def sinf(x: f32) -> f32:
    return sin(x)


@device
def cosf(x: f32) -> f32:
    return cos(x)


@device
def tanf(x: f32) -> f32:
    return tan(x)


@device
def sincosf(x: f32, sine: Ptr[f32], cosine: Ptr[f32]) -> None:
    sincos(x, sine, cosine)


@device
def sinpif(x: f32) -> f32:
    return sinpi(x)


@device
def cospif(x: f32) -> f32:
    return cospi(x)


@device
def sincospif(x: f32, sine: Ptr[f32], cosine: Ptr[f32]) -> None:
    sincospi(x, sine, cosine)


@device
def asinf(x: f32) -> f32:
    return asin(x)


@device
def acosf(x: f32) -> f32:
    return acos(x)


@device
def atanf(x: f32) -> f32:
    return atan(x)


@device
def atan2f(y: f32, x: f32) -> f32:
    return atan2(y, x)


@device
def erff(x: f32) -> f32:
    return erf(x)


@device
def erfcf(x: f32) -> f32:
    return erfc(x)


@device
def erfcxf(x: f32) -> f32:
    return erfcx(x)


@device
def erfinvf(x: f32) -> f32:
    return erfinv(x)


@device
def erfcinvf(x: f32) -> f32:
    return erfcinv(x)


@device
def normcdff(x: f32) -> f32:
    return normcdf(x)


@device
def normcdfinvf(x: f32) -> f32:
    return normcdfinv(x)


@device
def asinhf(x: f32) -> f32:
    return asinh(x)


@device
def acoshf(x: f32) -> f32:
    return acosh(x)


@device
def atanhf(x: f32) -> f32:
    return atanh(x)


@device
def lgammaf(x: f32) -> f32:
    return lgamma(x)


@device
def tgammaf(x: f32) -> f32:
    return tgamma(x)


@device
def j0f(x: f32) -> f32:
    return j0(x)


@device
def j1f(x: f32) -> f32:
    return j1(x)


@device
def jnf(order: i32, x: f32) -> f32:
    return jn(order, x)


@device
def y0f(x: f32) -> f32:
    return y0(x)


@device
def y1f(x: f32) -> f32:
    return y1(x)


@device
def ynf(order: i32, x: f32) -> f32:
    return yn(order, x)


@device
def cyl_bessel_i0f(x: f32) -> f32:
    return cyl_bessel_i0(x)


@device
def cyl_bessel_i1f(x: f32) -> f32:
    return cyl_bessel_i1(x)


@device
def hypotf(x: f32, y: f32) -> f32:
    return hypot(x, y)


@device
def rhypotf(x: f32, y: f32) -> f32:
    return rhypot(x, y)


@device
def norm3df(x: f32, y: f32, z: f32) -> f32:
    return norm3d(x, y, z)


@device
def rnorm3df(x: f32, y: f32, z: f32) -> f32:
    return rnorm3d(x, y, z)


@device
def norm4df(x: f32, y: f32, z: f32, w: f32) -> f32:
    return norm4d(x, y, z, w)


@device
def rnorm4df(x: f32, y: f32, z: f32, w: f32) -> f32:
    return rnorm4d(x, y, z, w)


@device
def normf(count: i32, values: Ptr[f32]) -> f32:
    return norm(count, values)


@device
def rnormf(count: i32, values: Ptr[f32]) -> f32:
    return rnorm(count, values)


@device
def fmodf(x: f32, y: f32) -> f32:
    return fmod(x, y)


@device
def remainderf(x: f32, y: f32) -> f32:
    return remainder(x, y)


@device
def remquof(x: f32, y: f32, quotient: Ptr[i32]) -> f32:
    return remquo(x, y, quotient)


@device
def sqrtf(x: f32) -> f32:
    return sqrt(x)


@device
def floorf(x: f32) -> f32:
    return floor(x)


@device
def ceilf(x: f32) -> f32:
    return ceil(x)


@device
def truncf(x: f32) -> f32:
    return trunc(x)


@device
def rintf(x: f32) -> f32:
    return rint(x)


@device
def fabsf(x: f32) -> f32:
    return fabs(x)


@device
def copysignf(x: f32, y: f32) -> f32:
    return copysign(x, y)


@device
def fminf(x: f32, y: f32) -> f32:
    return fmin(x, y)


@device
def fmaxf(x: f32, y: f32) -> f32:
    return fmax(x, y)


@device
def fmaf(x: f32, y: f32, z: f32) -> f32:
    return fma(x, y, z)


@device
def fdividef(x: f32, y: f32) -> f32:
    return x / y


llrintf = lrintf
llroundf = lroundf
scalbnf = ldexpf
