"""Writes tensors and calls in the format of expected.json."""

import base64
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from .case import Call, Hashed, Input
from .reference import Result
from .tolerance import components, is_float, sample_stride

Json = dict[str, Any]
MAX_LISTED_INPUT = 1024


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _string(element: bytes) -> str | Json:
    if len(element) < MAX_LISTED_INPUT and b"\0" not in element:
        try:
            return element.decode()
        except UnicodeDecodeError:
            pass
    return {"base64": _base64(element)}


def _values(flat: np.ndarray) -> list[Any]:
    if flat.dtype == object:
        return [_string(element) for element in flat]
    if flat.dtype == np.float64:
        return flat.tolist()
    if is_float(flat):  # The shortest decimal that gives the same float32 back.
        return [float(str(element)) for element in flat.astype(np.float32)]
    return [int(element) if abs(int(element)) < 2**53 else str(element) for element in flat]


def _header(array: np.ndarray) -> Json:
    return {"dtype": "string" if array.dtype == object else array.dtype.name, "shape": list(array.shape)}


def encode_input(value: Input) -> Json:
    if isinstance(value, Hashed):
        formula = {"seed": value.seed, "low": value.low, "high": value.high}
        return {"dtype": value.dtype, "shape": list(value.shape), "hash": formula}
    array = np.asarray(value)
    if array.dtype != object and array.size > MAX_LISTED_INPUT:
        return {**_header(array), "base64": _base64(array.tobytes())}
    return {**_header(array), "values": _values(components(array))}


def encode_output(array: np.ndarray) -> Json:
    flat = components(array)
    stride = sample_stride(flat.size) if is_float(array) else 1
    return {**_header(array), **({"stride": stride} if stride > 1 else {}), "values": _values(flat[::stride])}


def encode_call(call: Call, result: Result) -> Json:
    encoded: Json = {} if call.fetches else {"signature": call.signature}
    encoded["inputs"] = {key: encode_input(value) for key, value in call.inputs.items()}
    if isinstance(result, str):
        encoded["error"] = result
    else:
        encoded["outputs"] = {key: encode_output(value) for key, value in result.items()}
    return encoded


def dumps(header: Json, calls: Sequence[Json]) -> str:
    """One line for each header field and for each call."""
    fields = "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in header.items())
    lines = ",\n".join(f"    {json.dumps(call, separators=(',', ':'), allow_nan=False)}" for call in calls)
    return f'{{\n{fields}  "calls": [\n{lines}\n  ]\n}}\n'
