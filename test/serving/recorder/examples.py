"""Example, SequenceExample and TensorProto messages."""

from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from record.tensors import array

from .cases import CASES, case, floats, longs, strings

KINDS = {float: "float_list", int: "int64_list", str: "bytes_list"}
NONE = strings([])


def feature(values: list[Any] | str) -> str:
    """A string stands for a feature with no values: it is the name of its kind, if it has one."""
    if isinstance(values, str):
        return values and f"{values} {{}}"
    return f"{KINDS[type(values[0])]} {{ value: {values} }}"


def features(given: dict[str, Any]) -> str:
    return " ".join(f"feature {{ key: '{key}' value {{ {feature(values)} }} }}" for key, values in given.items())


def example(**given: Any) -> bytes:
    message = text_format.Parse(f"features {{ {features(given)} }}", tf.train.Example())
    return message.SerializeToString(deterministic=True)


def sequence(context: dict[str, Any], **lists: list[Any]) -> bytes:
    steps = {key: " ".join(f"feature {{ {feature(step)} }}" for step in given) for key, given in lists.items()}
    entries = " ".join(f"feature_list {{ key: '{key}' value {{ {text} }} }}" for key, text in steps.items())
    text = f"context {{ {features(context)} }} feature_lists {{ {entries} }}"
    return text_format.Parse(text, tf.train.SequenceExample()).SerializeToString(deterministic=True)


def record_examples() -> None:
    full = example(f=[1.5, 2.0], i=[-1, 2**60, 3, 4], s=["é", "", "c"], __proto__=[7], j=[8], r=["x", "y"], q=[0.5])
    batch = [full, example(), example(f="", i=[5, 6], j=[1, 2], s="bytes_list", r=["z"])]

    def dense(label: str, serialized: Any, key: str, shape: list[int], default: Any) -> None:
        asked = {"dense_keys": [key], "dense_shapes": [shape], "dense_defaults": [default]}
        empty = {"num_sparse": 0, "sparse_types": [], "ragged_value_types": [], "ragged_split_types": []}
        keys = {"names": NONE, "sparse_keys": NONE, "ragged_keys": NONE}
        case("ParseExampleV2", label, serialized=strings(serialized), **asked, **empty, **keys)

    dense("required", batch, "f", [2], floats(0))
    dense("wrong-type", batch, "f", [2], longs([1, 2]))
    dense("wrong-count", batch, "f", [3], floats(3))
    dense("wrong-default", batch, "f", [2], floats(3))
    dense("empty-list", batch, "s", [3], strings(["x", "y", "z"]))
    dense("wrong-stride", batch, "i", [-1, 3], longs(0))
    dense("odd-key", batch, "__proto__", [], longs(0))
    dense("joined", [full + example(f=[8.0, 9.0])], "f", [2], floats(0))
    dense("truncated", [example(s=["abc"])[:-1]], "f", [2], floats(2))
    dense("not-a-message", [b"<html>"], "f", [2], floats(2))
    dense("matrix", [[full]], "f", [2], floats(2))

    asked = {
        "sparse_keys": ["j", "s", "unknown"],
        "sparse_types": ["int64", "string", "float32"],
        "dense_keys": ["f", "i", "absent"],
        "dense_defaults": [floats(2, 1), longs(-9), strings("?")],
        "dense_shapes": [[2, 1], [-1, 2], [-1]],
    }
    ragged = {"ragged_keys": ["r", "q"], "ragged_value_types": ["string", "float32"]}
    ragged["ragged_split_types"] = ["int32", "int64"]
    for label, serialized in {"batch": batch, "scalar": full, "blank": b"", "none": []}.items():
        case("ParseExampleV2", label, serialized=strings(serialized), names=NONE, num_sparse=3, **asked, **ragged)
    case("ParseExample", "batch", serialized=strings(batch), names=["a", "b", "c"], **asked)
    case("ParseExample", "few-names", serialized=strings(batch), names=["a"], **asked)
    for label, serialized in {"full": full, "partial": batch[2]}.items():
        case("ParseSingleExample", label, serialized=strings(serialized), num_sparse=3, **asked)


def record_sequences() -> None:
    long = sequence({"c": [1], "t": ["a", "b"]}, d=[[1.0, 2.0], [3.0, 4.0]], v=[["x"], "", ["y", "z"]], r=[[1], [2, 3]])
    short = sequence({}, d=[[5.0, 6.0]], r=["int64_list"])
    asked = {
        "debug_name": NONE,
        "context_sparse_keys": ["t"],
        "context_dense_keys": ["c"],
        "context_ragged_keys": NONE,
        "feature_list_sparse_keys": ["v"],
        "feature_list_dense_keys": ["d"],
        "feature_list_ragged_keys": ["r"],
        "context_dense_defaults": [longs(4)],
        "Ncontext_sparse": 1,
        "context_sparse_types": ["string"],
        "context_dense_shapes": [[]],
        "Nfeature_list_sparse": 1,
        "Nfeature_list_dense": 1,
        "feature_list_dense_types": ["float32"],
        "feature_list_sparse_types": ["string"],
        "feature_list_ragged_value_types": ["int64"],
        "feature_list_ragged_split_types": ["int64"],
        "feature_list_dense_shapes": [[2]],
    }
    for label, serialized, is_optional in [
        ("batch", [long, short], False),
        ("scalar", long, False),
        ("optional", [short, b"", long], True),
        ("missing", [short, b""], False),
        ("wrong-count", [sequence({}, d=[[1.0]])], False),
        ("wrong-type", [sequence({}, d=[[1, 2]])], False),
        ("truncated", [long[:-2]], True),
    ]:
        flags = {"feature_list_dense_missing_assumed_empty": [is_optional]}
        case("ParseSequenceExampleV2", label, serialized=strings(serialized), **flags, **asked)
        if label == "scalar":
            # TensorFlow leaves the outer splits of a single example uninitialized.
            CASES[-1]["outputs"][-2] = None


def record() -> None:
    record_examples()
    record_sequences()
    tensors = [floats(2, 3), floats(0, 2), longs(-5), strings(["a", "", "é"]), array([True, False], "bool")]
    for number, tensor in enumerate([*tensors, array([1.5], "float16"), array([1 + 2j], "complex64")]):
        constant = tf.constant(tensor)
        serialized = strings(tf.io.serialize_tensor(constant))
        case("SerializeTensor", str(number), tensor=tensor)
        case("ParseTensor", str(number), serialized=serialized, out_type=constant.dtype.name)
    whole = tf.io.serialize_tensor(floats(2)).numpy()
    case("ParseTensor", "wrong-type", serialized=strings(whole), out_type="int32")
    case("ParseTensor", "truncated", serialized=strings(whole[:-1]), out_type="float32")
