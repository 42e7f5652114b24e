"""Records, with mpmath, the functions that JavaScript's Math lacks. Run it from the repository's root."""

import json
import random
import struct
from pathlib import Path

import mpmath as mp

mp.mp.dps = 120
POINTS = 60
draw = random.Random(1)


def between(low, high):
    return lambda: draw.uniform(low, high)


def decades(low, high):
    return lambda: 10 ** draw.uniform(low, high)


def either(*choices):
    return lambda: draw.choice(choices)()


def lower_gamma(a, x):
    return mp.gammainc(a, 0, x, regularized=True)


SHAPE = decades(-1.5, 1.3)
FUNCTIONS = {
    "erf": (mp.erf, either(between(-6, 6), between(-1.5, 1.5), decades(-30, 0))),
    "erfc": (mp.erfc, either(between(-3, 9), between(0, 26))),
    "erfinv": (mp.erfinv, either(between(-1, 1), decades(-30, 0), lambda: 1 - decades(-7, 0)())),
    "ndtri": (lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1), either(between(0, 1), decades(-37, 0))),
    "lgamma": (lambda x: mp.re(mp.loggamma(x)), either(between(-12, 12), between(0, 3), decades(-30, 30))),
    "digamma": (mp.digamma, either(between(-12, 12), decades(-30, 30))),
    "zeta": (mp.zeta, lambda: 1 + decades(-2, 1.4)(), decades(-1, 2)),
    "polygamma": (mp.polygamma, lambda: draw.randint(1, 8), decades(-1, 2)),
    "igamma": (lower_gamma, SHAPE, SHAPE),
    "igammac": (lambda a, x: 1 - lower_gamma(a, x), SHAPE, SHAPE),
    "igammaSlope": (lambda a, x: mp.diff(lambda shape: lower_gamma(shape, x), a), SHAPE, SHAPE),
    "betainc": (lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True), SHAPE, SHAPE, between(0, 1)),
    "besselI0e": (lambda x: mp.besseli(0, x) / mp.exp(abs(x)), either(between(-30, 30), decades(-10, 10))),
    "besselI1e": (lambda x: mp.besseli(1, x) / mp.exp(abs(x)), either(between(-30, 30), decades(-10, 10))),
}


def row(function, *arguments):
    """Arguments that float32 holds exactly, then the result."""
    values = [struct.unpack("f", struct.pack("f", argument()))[0] for argument in arguments]
    return [*(float(f"{value:.9g}") for value in values), float(function(*map(mp.mpf, values)))]


lines = [json.dumps({"name": name, "rows": [row(*entry) for _ in range(POINTS)]}) for name, entry in FUNCTIONS.items()]
Path("test/ir/recorded-functions.jsonl").write_text("\n".join(lines) + "\n")
