"""Programs of steps on one table. The first step makes it, and the others are given it as `table_handle`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf
from record import execute
from record.tensors import Json, array, encode_input

from .cases import code_of, encode, floats, longs, strings

type Step = tuple[str, dict[str, Any]]

SIZE: Step = "LookupTableSizeV2", {}


def make(op: str, key: str, value: str, **options: Any) -> Step:
    return op, {"key_dtype": key, "value_dtype": value, **options}


def find(keys: Any, default: Any) -> Step:
    return "LookupTableFindV2", {"keys": keys, "default_value": default}


def write(verb: str, keys: Any, values: Any) -> Step:
    op = "InitializeTableV2" if verb == "Initialize" else f"LookupTable{verb}V2"
    return op, {"keys": keys, "values": values}


def remove(keys: Any) -> Step:
    return "LookupTableRemoveV2", {"keys": keys}


def export(key: str, value: str) -> Step:
    return "LookupTableExportV2", {"Tkeys": key, "Tvalues": value}


def run(name: str, *steps: Step, file: bytes | None = None) -> Json:
    """A step's `filename` is left out: it is that of a file with the bytes of `file`."""
    given: dict[str, Any] = {}
    recorded = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "vocabulary"
        path.write_bytes(file or b"")
        for op, kwargs in steps:
            inputs = kwargs.keys() & execute.signature(op)[0].keys()
            step = {"op": op, "kwargs": kwargs | {key: encode_input(kwargs[key]) for key in inputs}}
            # A name keeps this table apart from the others, and alive.
            extra = {"filename": str(path)} if "TextFile" in op else {}
            extra |= {"shared_name": name} if "shared_name" in execute.signature(op)[1] else {}
            arguments = {key: value for key, value in kwargs.items() if key != "key_dtype" or "Dense" not in op}
            try:
                result = getattr(tf.raw_ops, op)(**arguments, **given, **extra)
            except tf.errors.OpError as error:
                step["error"] = code_of(error)
            else:
                if not given:
                    given["table_handle"] = result
                elif result is not None:
                    results = result if isinstance(result, tuple) else [result]
                    step["outputs"] = encode([array(each.numpy(), each.dtype.name) for each in results])
            recorded.append(step)
    return {"name": name, "steps": recorded} | ({} if file is None else {"file": list(file)})


def vocabularies() -> Iterator[Json]:
    words = find(strings(["a", "b", "a\rb", "a\r", "\ufeffa", "a b", " b ", b"\xff"]), longs(-1))
    for name, file, options in [
        ("line feeds", b"a\nb\n\xff\n", {}),
        ("CRLF and no last line end", b"a\r\n b \r\nb", {}),
        ("carriage returns alone", b"a\rb\r", {}),
        ("two carriage returns", b"a\r\r\nb\r\n", {}),
        ("a carriage return after the last line", b"a\nb\n\r", {}),
        ("a byte order mark", "\ufeffa\nb\n".encode(), {}),
        ("an empty line", b"a\n\nb\n", {}),
        ("an empty last line", b"a\nb\n\n", {}),
        ("an empty file", b"", {}),
        ("a repeated word", b"a\nb\na\n", {}),
        ("a limit and an offset", b"a\nb\nab\n\n", {"vocab_size": 2, "offset": 10}),
        ("a limit before an empty line", b"a\nb\n\n", {"vocab_size": 2}),
        ("too few lines", b"a\nb\n", {"vocab_size": 3}),
        ("columns", b"7,a b\n 8,b,x\n", {"key_index": 1, "value_index": 0, "delimiter": ","}),
        ("a missing column", b"a\t1\nb\n", {"key_index": 0, "value_index": 1}),
        ("a column of words", b"a\tb\n", {"key_index": 0, "value_index": 1}),
        ("line numbers as string keys", b"a\n", {"key_index": -1}),
    ]:
        load = "InitializeTableFromTextFileV2", {"key_index": -2, "value_index": -1} | options
        yield run(name, make("HashTableV2", "string", "int64"), load, words, load, file=file)
    load = "InitializeTableFromTextFileV2", {"key_index": -1, "value_index": -2}
    lookup = find(longs([1, 2]), strings("?"))
    yield run("numbers to words", make("HashTableV2", "int64", "string"), load, lookup, file=b"a\tb\nc d\n")


def record() -> Iterator[Json]:
    keys, values, lookup = strings(["a", "é"]), longs([0, 2**60 + 1]), find(strings([["é", "z", "a"]]), longs(-1))
    for op in ("HashTableV2", "AnonymousHashTable"):
        yield run(
            op,
            make(op, "string", "int64"),
            *(SIZE, lookup, export("string", "int64"), write("Initialize", keys, values), SIZE, lookup),
            *(write("Import", keys, values), write("Import", keys[:1], values[:1]), write("Insert", keys, values)),
            *(remove(keys), find(longs([1]), longs(0)), find(keys, floats()), find(strings(["y", "z"]), longs([5, 6]))),
        )
    static = make("HashTableV2", "string", "int64")
    yield run("no entries", static, write("Import", keys[:0], values[:0]), SIZE, lookup)
    yield run("a repeated key", static, write("Import", strings(["a", "a"]), longs([1, 1])), SIZE)
    yield run("a key with two values", static, write("Import", strings(["a", "a"]), values), lookup)
    for op in ("MutableHashTableV2", "AnonymousMutableHashTable"):
        yield run(
            op,
            make(op, "string", "int64"),
            *(lookup, write("Insert", keys, values), write("Insert", strings("a"), longs(7)), SIZE, lookup),
            *(find(strings(["y", "a", "z"]), longs([1, 2, 3])), find(keys, longs([1, 2, 3]))),
            *(write("Insert", keys, values[:1]), remove(strings(["a", "z"])), export("string", "int64")),
            *(write("Import", strings(["z"]), longs([4])), lookup, write("Initialize", keys, values)),
        )
    for op in ("MutableHashTableOfTensorsV2", "AnonymousMutableHashTableOfTensors"):
        yield run(
            op,
            make(op, "int64", "float32", value_shape=[2]),
            *(write("Insert", longs([1, 2]), floats(2, 2)), find(longs([2, 3]), floats(2))),
            *(find(longs([4, 3]), floats(2, 2)), write("Insert", longs([1]), floats(1, 3))),
            *(remove(longs(1)), export("int64", "float32")),
        )
    for op, empty, deleted, keys in [
        ("MutableDenseHashTableV2", longs(-1), longs(-2), longs([3, 11, -5, 19])),
        ("MutableDenseHashTableV2", strings(""), strings("$"), strings(["a", "b", "c", "a longer key"])),
        ("AnonymousMutableDenseHashTable", longs([0, 0]), longs([0, 1]), longs([[1, 0], [0, 2], [-3, 4], [5, 6]])),
    ]:
        dtype = tf.constant(keys).dtype.name
        saved = array([empty.tolist()] * 4, dtype).reshape(4, -1)
        yield run(
            f"{op} of {dtype}",
            make(op, dtype, "float32", empty_key=empty, deleted_key=deleted, initial_num_buckets=4),
            *(write("Insert", keys, floats(4)), export(dtype, "float32"), remove(keys[:1]), SIZE),
            *(
                find(keys, floats()),
                find(array([empty.tolist()], dtype), floats()),
                write("Import", saved, floats(4, 1)),
                SIZE,
            ),
        )
    yield from vocabularies()
