"""Fit the polynomials of the device maths, and print hip2py/lang/library/polynomials.py.

uv run --with mpmath scripts/fit_polynomials.py | uv run ruff format - > hip2py/lang/library/polynomials.py
"""

import struct
from collections.abc import Callable
from typing import NamedTuple

import mpmath as mp

mp.mp.dps = 80
SAMPLES = 120
HEADER = '''"""Polynomials for the device maths, fitted and written by scripts/fit_polynomials.py."""

from __future__ import annotations

from hip2py.lang.functions import device
from hip2py.lang.library.floats import T
from hip2py.lang.types import f32'''

Real = Callable[[mp.mpf], mp.mpf]


class Fit(NamedTuple):
    name: str
    meaning: str
    target: Real
    weight: Real  # turns an error in the polynomial into a relative error in the function that uses it
    interval: tuple[float, float]
    double_interval: tuple[float, float] | None = None


def odd(name: str, function: Real, limit: float) -> Fit:
    def target(z: mp.mpf) -> mp.mpf:
        return (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    return Fit(name, f"({name}(x) - x) / x**3, of z = x * x", target, lambda z: z, (0, limit**2))


def atanh_tail(z: mp.mpf) -> mp.mpf:
    return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2 - 2 * z / 3) / z**2


FITS = [
    Fit("exp", "(exp(z) - 1 - z) / z**2", lambda z: (mp.expm1(z) - z) / z**2, lambda z: 2 * z, (-0.35, 0.35)),
    Fit("exp2", "(2**z - 1) / z", lambda z: (2**z - 1) / z, lambda z: z, (-0.5, 0.5)),
    Fit(
        "log",
        "(2 * atanh(s) - 2 * s - 2 * s**3 / 3) / s**5, of z = s * s",
        atanh_tail,
        lambda z: 100 * z**2,  # pow multiplies this error by the logarithm of its result
        (0, 0.0295),
    ),
    odd("sin", mp.sin, 0.8),
    Fit(
        "cos",
        "(cos(x) - 1 + z / 2) / z**2, of z = x * x",
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
        lambda z: z**2,
        (0, 0.64),
    ),
    odd("tan", mp.tan, 0.8),
    odd("asin", mp.asin, 0.5),
    odd("atan", mp.atan, 1),
    odd("sinh", mp.sinh, 1),
    odd("tanh", mp.tanh, 0.9),
    Fit(
        "erf",
        "erf(x) / x - 1, of z = x * x",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: 1,
        (0, 1),
    ),
    Fit(
        "log_erfc",
        "log(erfc(1 + z))",
        lambda z: mp.log(mp.erfc(1 + z)),
        lambda z: mp.erfc(1 + z),
        (0, 3),
        (0, 5),
    ),
]


def to_single(value: mp.mpf) -> float:
    return struct.unpack("f", struct.pack("f", float(value)))[0]


def least_squares(rows: list[list[mp.mpf]], values: list[mp.mpf]) -> mp.matrix:
    matrix = mp.matrix(rows)
    return mp.lu_solve(matrix.T * matrix, matrix.T * mp.matrix(values))


def coefficients(
    fit: Fit, interval: tuple[float, float], bits: int, rounded: Callable[..., float]
) -> list[float]:
    """The shortest polynomial whose own error is under a quarter of the last place."""
    middle, radius = sum(interval) / 2, (interval[1] - interval[0]) / 2
    points = [middle + radius * mp.cospi((k + mp.mpf(0.5)) / SAMPLES) for k in range(SAMPLES)]
    weights = [fit.weight(z) for z in points]
    wanted = [weight * fit.target(z) for z, weight in zip(points, weights, strict=True)]
    for terms in range(2, 30):
        rows = [
            [weight * z**power for power in range(terms)] for z, weight in zip(points, weights, strict=True)
        ]
        error = mp.matrix(rows) * least_squares(rows, wanted) - mp.matrix(wanted)
        if mp.norm(error, mp.inf) < mp.mpf(2) ** -(bits + 2):
            break
    # Each coefficient is rounded in turn, and the later ones make up for it.
    result = []
    for power in range(terms):
        result.append(rounded(least_squares([row[power:] for row in rows], wanted)[0]))
        wanted = [value - result[-1] * row[power] for value, row in zip(wanted, rows, strict=True)]
    return result


def horner(values: list[float], digits: str, indent: str) -> str:
    first, *rest = (format(value, digits) for value in reversed(values))
    lines = [f"p = z * {first} + {rest[0]}", *(f"p = p * z + {value}" for value in rest[1:])]
    return "\n".join(indent + line.replace("+ -", "- ") for line in lines)


def main() -> None:
    print(HEADER)
    for fit in FITS:
        print(
            f'\n\n@device\ndef {fit.name}_polynomial(z: T) -> T:\n    """{fit.meaning}"""\n    if T is f32:'
        )
        print(horner(coefficients(fit, fit.interval, 24, to_single), ".9g", " " * 8))
        print("    else:")
        print(horner(coefficients(fit, fit.double_interval or fit.interval, 53, float), "", " " * 8))
        print("    return p")


if __name__ == "__main__":
    main()
