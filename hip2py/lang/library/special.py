"""Error functions, Bessel functions, norms and remainders. The rare ones work in double precision."""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.library.exponentials import SQRT_HALF, exp, exp_normal, log
from hip2py.lang.library.floats import T, isfinite, isinf, signbit, sum_error
from hip2py.lang.library.libm import (
    c_acosh,
    c_asinh,
    c_atanh,
    c_erfc,
    c_fmod,
    c_j0,
    c_j1,
    c_jn,
    c_lgamma,
    c_remainder,
    c_tgamma,
    c_y0,
    c_y1,
    c_yn,
)
from hip2py.lang.library.polynomials import erf_polynomial, log_erfc_polynomial
from hip2py.lang.primitives import copysign, fabs, fma, fmax, rint, sqrt, trunc
from hip2py.lang.types import Ptr, f32, f64, i32, inf, nan

__all__ = """
    erf erfc erfcx erfinv erfcinv normcdf normcdfinv asinh acosh atanh lgamma tgamma j0 j1 jn y0 y1 yn
    cyl_bessel_i0 cyl_bessel_i1 hypot rhypot norm3d rnorm3d norm4d rnorm4d norm rnorm fmod remainder remquo
""".split()

HALF_ROOT_PI = 0.886226925452758
ROOT_TWO_PI = 2.5066282746310007
SQRT_HALF_LOW = -4.833646656726457e-17
SHRINK_F32, GROW_F32 = 2.0**-80, 2.0**100
SHRINK_F64, GROW_F64 = 2.0**-600, 2.0**600


@device
def erf(x: T) -> T:
    size = fabs(x)
    limit = T(4) if T is f32 else T(6)
    far = 1 - exp_normal(log_erfc_polynomial((limit if size > limit else size) - 1))
    return copysign(x + x * erf_polynomial(x * x) if size < 1 else far, x)


@device
def scaled_erfc(x: f64) -> f64:
    if x > 25:
        # erfc is about to underflow, and its asymptotic series has converged.
        series = 1.0
        for k in range(8, 0, -1):
            series = 1 - series * (f64(k) - 0.5) / (x * x)
        return series * (0.5 / HALF_ROOT_PI) / x
    square = x * x
    result = exp(square) * c_erfc(x)
    return fma(result, fma(x, x, -square), result) if isfinite(result) else result


@device
def erfcx(x: T) -> T:
    return T(scaled_erfc(f64(x)))


@device
def inverse_erf(value: f64, complement: f64) -> f64:
    """The x, not negative, with erf(x) = value and erfc(x) = complement, by Newton's method on the smaller."""
    if value <= 0.5:
        x = value * HALF_ROOT_PI
        for _ in range(4):
            x -= (erf(x) - value) * HALF_ROOT_PI * exp_normal(x * x)
        return x
    if not complement > 0:
        return inf if complement == 0 else nan
    wanted = log(complement)
    x = sqrt(-wanted)
    for _ in range(6):
        scaled = scaled_erfc(x)
        excess = log(c_erfc(x) / complement) if x < 25 else log(scaled) - fma(x, x, wanted)
        x += excess * scaled * HALF_ROOT_PI
    return x


@device
def erfinv(x: T) -> T:
    size = fabs(f64(x))
    return copysign(T(inverse_erf(size, 1 - size)), x)


@device
def erfcinv(x: T) -> T:
    y = f64(x)
    return T(copysign(inverse_erf(fabs(1 - y), 2 - y if y > 1 else y), 1 - y))


@device
def normcdf(x: T) -> T:
    t = f64(x) * -SQRT_HALF
    result = 0.5 * c_erfc(t)
    # In the lower tail, erfc magnifies the rounding of its argument.
    t_low = fma(f64(x), -SQRT_HALF, -t) - f64(x) * SQRT_HALF_LOW
    return T(result - result * 2 * t * t_low if (t > 1) & (t < 30) else result)


@device
def normcdfinv(x: T) -> T:
    return T(0.0 - erfcinv(2 * f64(x)) * 1.4142135623730951)


@device(contract=False)
def bessel_series(order: f64, half: f64) -> f64:
    """The power series in half of x, summed in two doubles: forty roundings would be too many."""
    square = half * half
    square_low = fma(half, half, -square)
    series, series_low = 1.0, 0.0
    for k in range(40, 0, -1):
        divisor = f64(k) * (f64(k) + order)
        product = series * square
        product_low = fma(series, square, -product) + series * square_low + series_low * square
        term = product / divisor
        series, series_low = (
            1 + term,
            sum_error(1.0, term) + (fma(-term, divisor, product) + product_low) / divisor,
        )
    return series + series_low


@device
def modified_bessel(order: f64, x: f64) -> f64:
    if x < 20:
        return bessel_series(order, 0.5 * x) * (0.5 * x if order else 1.0)
    series = 1.0
    for k in range(25, 0, -1):
        odd = f64(2 * k - 1)
        series = 1 + series * (odd * odd - 4 * order) / (8 * f64(k) * x)
    root = exp(0.5 * x)
    return root * series / (ROOT_TWO_PI * sqrt(x)) * root if x < inf else x


@device
def cyl_bessel_i0(x: T) -> T:
    return T(modified_bessel(0.0, fabs(f64(x))))


@device
def cyl_bessel_i1(x: T) -> T:
    return copysign(T(modified_bessel(1.0, fabs(f64(x)))), x)


@device
def erfc(x: T) -> T:
    return T(c_erfc(f64(x)))


@device
def asinh(x: T) -> T:
    return T(c_asinh(f64(x)))


@device
def acosh(x: T) -> T:
    return T(c_acosh(f64(x)))


@device
def atanh(x: T) -> T:
    return T(c_atanh(f64(x)))


@device
def lgamma(x: T) -> T:
    return T(c_lgamma(f64(x)))


@device
def tgamma(x: T) -> T:
    return T(c_tgamma(f64(x)))


@device
def j0(x: T) -> T:
    return T(c_j0(f64(x)))


@device
def j1(x: T) -> T:
    return T(c_j1(f64(x)))


@device
def y0(x: T) -> T:
    return T(c_y0(f64(x)))


@device
def y1(x: T) -> T:
    return T(c_y1(f64(x)))


@device
def jn(order: i32, x: T) -> T:
    return T(c_jn(order, f64(x)))


@device
def yn(order: i32, x: T) -> T:
    return T(c_yn(order, f64(x)))


@device
def safe_factor(largest: T) -> T:
    """A power of two that keeps the squares of numbers up to `largest` in range."""
    if T is f32:
        return f32(SHRINK_F32) if largest > 1e15 else f32(GROW_F32) if largest < 1e-15 else f32(1)
    else:
        return SHRINK_F64 if largest > 1e140 else GROW_F64 if largest < 1e-140 else 1.0


@device
def length(squares: T, factor: T, largest: T, inverse: bool) -> T:
    root = largest if isinf(largest) else sqrt(squares)
    return factor / root if inverse else root / factor


@device
def length4(x: T, y: T, z: T, w: T, inverse: bool) -> T:
    largest = fmax(fmax(fabs(x), fabs(y)), fmax(fabs(z), fabs(w)))
    factor = safe_factor(largest)
    x, y, z, w = x * factor, y * factor, z * factor, w * factor
    return length((x * x + y * y) + (z * z + w * w), factor, largest, inverse)


@device
def length_of_array(count: i32, values: Ptr[T], inverse: bool) -> T:
    largest = 0.0
    for i in range(count):
        largest = fmax(largest, fabs(f64(values[i])))
    factor = safe_factor(largest)
    squares = 0.0
    for i in range(count):
        value = f64(values[i]) * factor
        squares += value * value
    return T(length(squares, factor, largest, inverse))


@device
def hypot(x: T, y: T) -> T:
    return length4(x, y, T(0), T(0), False)


@device
def rhypot(x: T, y: T) -> T:
    return length4(x, y, T(0), T(0), True)


@device
def norm3d(x: T, y: T, z: T) -> T:
    return length4(x, y, z, T(0), False)


@device
def rnorm3d(x: T, y: T, z: T) -> T:
    return length4(x, y, z, T(0), True)


@device
def norm4d(x: T, y: T, z: T, w: T) -> T:
    return length4(x, y, z, w, False)


@device
def rnorm4d(x: T, y: T, z: T, w: T) -> T:
    return length4(x, y, z, w, True)


@device
def norm(count: i32, values: Ptr[T]) -> T:
    return length_of_array(count, values, False)


@device
def rnorm(count: i32, values: Ptr[T]) -> T:
    return length_of_array(count, values, True)


@device
def fmod(x: T, y: T) -> T:
    divisor = fabs(y)
    quotient = trunc(fabs(x) / divisor)
    rest = fma(-quotient, divisor, fabs(x))
    result = copysign(rest + divisor if rest < 0 else rest, x)
    # A small quotient is at most one too large, and then the rest is exact.
    if not ((quotient < (T(4e6) if T is f32 else T(1e15))) & (divisor < inf)):
        result = T(c_fmod(f64(x), f64(y)))
    return result


@device
def remainder(x: T, y: T) -> T:
    return T(c_remainder(f64(x), f64(y)))


@device
def remquo(x: T, y: T, quotient: Ptr[i32]) -> T:
    """As in HIP, `quotient` gets the sign and the low seven bits of the rounded quotient."""
    rest = remainder(x, y)
    divisor = fabs(f64(y))
    whole = c_fmod(fabs(f64(x)), 128 * divisor) / divisor - f64(-rest if signbit(x) else rest) / divisor
    low = i32(rint(whole)) & 127
    quotient[0] = -low if signbit(x) != signbit(y) else low
    return rest
