"""Chooses a model's tolerance, and checks that its recorded outputs can expose a mistake.

A float passes when |actual - expected| <= tolerance * (|expected| + rms of its tensor).
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .case import Call, Case, Hashed, to_array
from .reference import Reference, Result

ROUNDING_NOISE = 1e-6  # About what a long float32 dot product loses in the worst order.
NOISE_TRIALS = 4
HEADROOM = 8
TOLERANCES = (1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 1e-2, 2e-2)
MAX_SAMPLES = 2048


def is_float(array: np.ndarray) -> bool:
    return array.dtype.kind in "fc" or array.dtype.name == "bfloat16"


def components(array: np.ndarray) -> np.ndarray:
    """Flat, with the real and imaginary parts of complex numbers interleaved."""
    flat = array.ravel()
    return flat.view(flat.real.dtype) if array.dtype.kind == "c" else flat


def sample_stride(size: int) -> int:
    """Shares no factor with the size, so that samples fall on every row, column and channel."""
    stride = max(1, math.ceil(size / MAX_SAMPLES))
    while size and math.gcd(stride, size) != 1:
        stride += 1
    return stride


def _tensor_error(expected: np.ndarray, actual: np.ndarray) -> float:
    if expected.shape != actual.shape:
        return math.inf
    if not is_float(expected) or expected.size == 0:
        return 0 if np.array_equal(expected, actual) else math.inf
    stride = sample_stride(components(expected).size)
    want, got = (components(a)[::stride].astype(np.float64) for a in (expected, actual))
    scale = np.abs(want) + (math.sqrt(np.mean(want**2)) or 1)
    return float(np.nan_to_num(np.max(np.abs(got - want) / scale), nan=math.inf, posinf=math.inf))


def worst_error(expected: Sequence[Result], actual: Sequence[Result]) -> float:
    errors = [0.0]
    for want, got in zip(expected, actual, strict=True):
        if isinstance(want, dict) and isinstance(got, dict):
            errors.extend(_tensor_error(want[key], got[key]) for key in want)
    return max(errors)


def rounding_drift(reference: Reference, case: Case, expected: Sequence[Result]) -> float:
    """How far the outputs move when every float32 weight and input is off by rounding noise."""
    random = np.random.default_rng(0)

    def shake(array: np.ndarray) -> np.ndarray:
        if array.dtype != np.float32 or np.array_equal(array, np.round(array)):
            return array
        return (array * random.normal(1, ROUNDING_NOISE, array.shape)).astype(np.float32)

    def trial() -> float:
        weights = {name: shake(value) for name, value in reference.weights.items()}
        calls = [
            replace(call, inputs={key: shake(to_array(value)) for key, value in call.inputs.items()})
            for call in case.calls
        ]
        return worst_error(expected, reference.replay(calls, weights))

    drift = max(trial() for _ in range(NOISE_TRIALS))
    if drift == math.inf:
        raise AssertionError("rounding noise changes a shape or an exact output: pick other inputs")
    return drift


def choose_tolerance(case: Case, drift: float) -> float:
    for tolerance in TOLERANCES:
        if tolerance >= max(case.min_tolerance, HEADROOM * drift):
            return tolerance
    raise AssertionError(f"rounding noise moves the outputs by {drift:.1e}: the model is too unstable")


def input_effect(reference: Reference, case: Case, expected: Sequence[Result]) -> float | None:
    """The error that other values of the hashed inputs cause; None if there are none."""

    def reseed(call: Call) -> Call:
        hashed = {k: replace(v, seed=v.seed + 50) for k, v in call.inputs.items() if isinstance(v, Hashed)}
        return replace(call, inputs={**call.inputs, **hashed})

    if not any(isinstance(v, Hashed) for call in case.calls for v in call.inputs.values()):
        return None
    return worst_error(expected, reference.replay([reseed(c) for c in case.calls], reference.weights))


def unnoticed_weights(reference: Reference, case: Case, expected: Sequence[Result], tolerance: float) -> list[str]:
    """The float weights whose elements can be rotated by one place without failing the case."""
    unnoticed = []
    for name, value in reference.weights.items():
        rotated = np.roll(value, 1)
        if is_float(value) and not np.array_equal(value, rotated):
            actual = reference.replay(case.calls, {**reference.weights, name: rotated})
            if worst_error(expected, actual) <= tolerance:
                unnoticed.append(name)
    return unnoticed
