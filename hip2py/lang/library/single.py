"""C's names for the maths functions in single precision."""

from __future__ import annotations

from hip2py.lang.functions import Function, device, instance
from hip2py.lang.library import exponentials, floats, special, trigonometry
from hip2py.lang.primitives import ceil, copysign, fabs, floor, fma, fmax, fmin, rint, sqrt, trunc
from hip2py.lang.types import f32, i32

__all__ = """
    roundf nearbyintf lrintf llrintf lroundf llroundf modff frexpf logbf ilogbf ldexpf scalbnf scalblnf
    nextafterf fdimf expf exp2f exp10f expm1f logf log2f log10f log1pf powf powif cbrtf rcbrtf rsqrtf sinhf
    coshf tanhf sinf cosf tanf sincosf sinpif cospif sincospif asinf acosf atanf atan2f erff erfcf erfcxf
    erfinvf erfcinvf normcdff normcdfinvf asinhf acoshf atanhf lgammaf tgammaf j0f j1f jnf y0f y1f ynf
    cyl_bessel_i0f cyl_bessel_i1f hypotf rhypotf norm3df rnorm3df norm4df rnorm4df normf rnormf fmodf
    remainderf remquof sqrtf floorf ceilf truncf rintf fabsf copysignf fminf fmaxf fmaf fdividef
""".split()


def _single(generic: Function) -> Function:
    return instance(generic, f32, symbol=f"{generic.name}f")


roundf = _single(floats.round)
nearbyintf = _single(floats.nearbyint)
lrintf = _single(floats.lrint)
llrintf = _single(floats.llrint)
lroundf = _single(floats.lround)
llroundf = _single(floats.llround)
modff = _single(floats.modf)
frexpf = _single(floats.frexp)
logbf = _single(floats.logb)
ilogbf = _single(floats.ilogb)
scalblnf = _single(floats.scalbln)
fdimf = _single(floats.fdim)

expf = _single(exponentials.exp)
exp2f = _single(exponentials.exp2)
exp10f = _single(exponentials.exp10)
expm1f = _single(exponentials.expm1)
logf = _single(exponentials.log)
log2f = _single(exponentials.log2)
log10f = _single(exponentials.log10)
log1pf = _single(exponentials.log1p)
powf = _single(exponentials.pow)
cbrtf = _single(exponentials.cbrt)
rcbrtf = _single(exponentials.rcbrt)
rsqrtf = _single(exponentials.rsqrt)
sinhf = _single(exponentials.sinh)
coshf = _single(exponentials.cosh)
tanhf = _single(exponentials.tanh)

sinf = _single(trigonometry.sin)
cosf = _single(trigonometry.cos)
tanf = _single(trigonometry.tan)
sincosf = _single(trigonometry.sincos)
sinpif = _single(trigonometry.sinpi)
cospif = _single(trigonometry.cospi)
sincospif = _single(trigonometry.sincospi)
asinf = _single(trigonometry.asin)
acosf = _single(trigonometry.acos)
atanf = _single(trigonometry.atan)
atan2f = _single(trigonometry.atan2)

erff = _single(special.erf)
erfcf = _single(special.erfc)
erfcxf = _single(special.erfcx)
erfinvf = _single(special.erfinv)
erfcinvf = _single(special.erfcinv)
normcdff = _single(special.normcdf)
normcdfinvf = _single(special.normcdfinv)
asinhf = _single(special.asinh)
acoshf = _single(special.acosh)
atanhf = _single(special.atanh)
lgammaf = _single(special.lgamma)
tgammaf = _single(special.tgamma)
j0f = _single(special.j0)
j1f = _single(special.j1)
jnf = _single(special.jn)
y0f = _single(special.y0)
y1f = _single(special.y1)
ynf = _single(special.yn)
cyl_bessel_i0f = _single(special.cyl_bessel_i0)
cyl_bessel_i1f = _single(special.cyl_bessel_i1)
hypotf = _single(special.hypot)
rhypotf = _single(special.rhypot)
norm3df = _single(special.norm3d)
rnorm3df = _single(special.rnorm3d)
norm4df = _single(special.norm4d)
rnorm4df = _single(special.rnorm4d)
normf = _single(special.norm)
rnormf = _single(special.rnorm)
fmodf = _single(special.fmod)
remainderf = _single(special.remainder)
remquof = _single(special.remquo)


# The rest have no instances: they branch on `T`, or are built-ins.


@device
def ldexpf(x: f32, exponent: i32) -> f32:
    return floats.ldexp(x, exponent)


scalbnf = ldexpf


@device
def nextafterf(x: f32, toward: f32) -> f32:
    return floats.nextafter(x, toward)


@device
def powif(x: f32, n: i32) -> f32:
    return exponentials.powi(x, n)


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
