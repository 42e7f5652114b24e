"""Models whose difficulty lies in the checkpoint."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from ..case import Call, Case, Hashed, batches, strings
from .modules import Outputs, save, weight


class Stack(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        shapes = ((16, 48), (48, 160), (160, 8))
        self.kernels = [weight("kernel", i, *shape, limit=2 * shape[0] ** -0.5) for i, shape in enumerate(shapes)]

    @tf.function(input_signature=[tf.TensorSpec([None, 16])])
    def serving_default(self, x: tf.Tensor) -> Outputs:
        for kernel in self.kernels:
            x = tf.tanh(x @ kernel)
        return {"y": x}


def sharded(directory: Path) -> Case:
    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=12_000)
    save(Stack(), directory, "serving_default", experimental_sharding_callback=policy)
    return Case("Several data files; variables stored in slices but restored whole.", batches("x", 16))


class EveryDtype(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        values = {
            "float16": tf.constant([1.5, -0.333, 2.75], tf.float16),
            "bfloat16": tf.constant([1.5, -3.25, 7], tf.bfloat16),
            "float64": np.float64([1 / 3, -2.5]),
            "complex64": np.complex64([1 + 2j, -0.5j]),
            "int8": np.int8([-128, 127, 3]),
            "uint8": np.uint8([0, 255, 7]),
            "int16": np.int16([[-32768], [9]]),
            "int32": np.int32(-(2**31)),
            "int64": np.int64([2**62 + 1, -5]),
            "bool": np.array([True, False, True]),
            "string": strings("", "héllo", b"\xff\x00\xfe", "x" * 300).reshape(2, 2),
            "empty": np.zeros((0, 3), np.float32),
        }
        self.stored = {name: tf.Variable(value, name=name) for name, value in values.items()}
        self.table = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, -1.0)
        self.table.insert(["one", "half"], [1.0, 0.5])

    @tf.function(input_signature=[])
    def serving_default(self) -> Outputs:
        return {name: variable.read_value() for name, variable in self.stored.items()}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string), tf.TensorSpec([None])])
    def exchange(self, keys: tf.Tensor, values: tf.Tensor) -> Outputs:
        old = self.table.lookup(keys)
        self.table.insert(keys, values)
        return {"old": old, "size": self.table.size()}


def dtypes(directory: Path) -> Case:
    save(EveryDtype(), directory, "serving_default", "exchange")
    exchanges = [
        Call({"keys": strings(*keys), "values": Hashed((len(keys),), len(keys))}, "exchange")
        for keys in (["half", "new"], ["new", "one", "half"])
    ]
    return Case("Variables of many dtypes, and a mutable table, read from the checkpoint.", [Call(), *exchanges])
