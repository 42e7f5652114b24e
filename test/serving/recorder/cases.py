"""Runs one call and keeps its results, its gradients or its error."""

import re
from typing import Any

import numpy as np
import tensorflow as tf
from record import execute
from record.tensors import Array, Json, array, dtype_of, encode_input, encode_output

CASES: list[Json] = []
RANDOM = np.random.default_rng(1)


def strings(values: Any) -> Array:
    return array(tf.constant(values, tf.string).numpy(), "string")


def longs(values: Any) -> Array:
    return array(values, "int64")


def floats(*shape: int, low: float = -3, high: float = 3) -> Array:
    return array(RANDOM.uniform(low, high, shape).round(2), "float32")


def code_of(error: tf.errors.OpError) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", type(error).__name__.removesuffix("Error")).upper()


def encode(value: Array | list[Array], tolerance: float = 0) -> Any:
    if isinstance(value, list):
        return [encode(item, tolerance) for item in value]
    is_exact = tolerance == 0 or dtype_of(value) in ("string", "int32", "int64")
    return encode_output(value) | ({} if is_exact else {"tol": [0, tolerance]})


def case(op: str, label: str, tolerance: float = 0, differentiates: bool = False, **given: Any) -> None:
    kwargs = execute.normalize(op, given)
    recorded = {"id": f"{op}/{label}", "op": op, "kwargs": execute.map_inputs(op, kwargs, encode_input)}
    CASES.append(recorded)
    try:
        outputs = execute.outputs(op, kwargs)
    except tf.errors.OpError as error:
        recorded["error"] = code_of(error)
        return
    recorded["outputs"] = encode(outputs, tolerance)
    if differentiates:
        upstream = [floats(*out.shape) if dtype_of(out) == "float32" else None for out in execute.flatten(outputs)]
        found = zip(execute.sources(op, kwargs), execute.gradients(op, kwargs, upstream), strict=True)
        recorded["grad"] = {
            "upstream": [None if seed is None else encode_input(seed) for seed in upstream],
            "expected": {path: None if gradient is None else encode(gradient, 1e-5) for path, gradient in found},
        }
