"""Writes the safetensors files in recorded-safetensors/ with the safetensors and ml_dtypes packages."""

from pathlib import Path

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

OUT = Path(__file__).parent / "recorded-safetensors"
SIGNED = ["float16", "bfloat16", "float32", "float64", "int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
SMALL_FLOATS = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu"]


def record_dtypes():
    tensors = {dtype: np.array([[1, -2, 3], [0, 5, -100]], dtype) for dtype in SIGNED}
    tensors |= {dtype: np.array([[1, 2, 3], [0, 5, 200]], dtype) for dtype in UNSIGNED}
    tensors["complex64"] = np.array([1 + 2j, 4 - 3j], "complex64")
    tensors["bool"] = np.array([True, False, True])
    tensors["empty"] = np.zeros([0, 3], "float32")
    tensors |= {name: np.array(0.5, "float32") for name in ["层/scalar", "__proto__", "10", "9"]}
    save_file(tensors, OUT / "dtypes.safetensors", metadata={"format": 'n"p'})


def record_small_floats():
    tensors = {}
    for name in SMALL_FLOATS:
        tensors[name] = np.arange(256, dtype="uint8").view(getattr(ml_dtypes, name))
        tensors[f"{name} widened"] = tensors[name].astype("float32")
    save_file(tensors, OUT / "small-floats.safetensors")


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    record_dtypes()
    record_small_floats()
