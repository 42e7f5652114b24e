"""CSV, hashes, crosses and formatting."""

import numpy as np
from record.tensors import array

from .cases import case, floats, longs, strings

WORDS = ["", "a", "seven b", "eight by", "more than sixteen bytes", "é"]


def record_csv() -> None:
    defaults = [longs([]), array([1.5], "float32"), strings("none")]
    for label, records in {
        "plain": ["1,2.5,a", " -2 ,,", '3,"1e3","x,""y"""', '4,inf,""', '5,0,"a"'],
        "matrix": [["1,2,é"]],
        "required": [",1,a"],
        "not-a-number": ["1.5,1,a"],
        "few": ["1,2"],
        "many": ["1,2,a,"],
        "open-quote": ['1,2,"a'],
        "stray-quote": ['1,2,a"'],
        "after-quote": ['1,"2"3,a'],
        "line-end": ["1,2,a\n"],
        "leading-line-end": ["\n1,2,a"],
        "blank": [""],
    }.items():
        case("DecodeCSV", label, records=records, record_defaults=defaults)
    options = {"field_delim": ";", "use_quote_delim": False, "na_value": "NA", "select_cols": [0, 2, 3]}
    case("DecodeCSV", "options", records=['1;x;NA;"a;\nb', "2;;3;"], record_defaults=defaults, **options)


def record_crosses() -> None:
    positions = [longs([[0, 0], [0, 1], [2, 0]]), longs([[0, 0], [0, 1], [1, 0], [2, 0]])]
    values = [strings(["a", "b", "é"]), longs([1, -2, 3, 2**40 + 5])]
    shapes = [longs([3, 2])] * 2
    dense = [strings([["p"], ["q"], ["r"]]), longs([[7, -8], [9, 10], [11, 2**33]])]
    inputs = {"indices": positions, "values": values, "shapes": shapes, "dense_inputs": dense}
    ragged = {"ragged_values": [strings(["u", "v", "w"])], "ragged_row_splits": [longs([0, 1, 1, 3])]}
    mixed = {"sparse_indices": positions, "sparse_values": values, "sparse_shape": shapes, "dense_inputs": dense[:1]}
    for buckets, dtype in [(0, "string"), (0, "int64"), (1000, "int64")]:
        label = f"{dtype}-{buckets}"
        hashing = {"hashed_output": dtype == "int64", "num_buckets": buckets, "hash_key": 0xDECAFCAFFE}
        case("SparseCross", label, **inputs, **hashing, out_type=dtype, internal_type="int64")
        types = {"out_values_type": dtype, "out_row_splits_type": "int64"}
        case("RaggedCross", label, **ragged, **mixed, input_order="SRDS", **hashing, **types)
    case("SparseCrossV2", "plain", **inputs, sep="|")
    case("SparseCrossV2", "mismatch", **inputs | {"dense_inputs": [longs([[1]])]}, sep="|")
    for is_strong in (False, True):
        hashing = {"num_buckets": longs(10**9), "strong_hash": is_strong, "salt": longs([137, -173])}
        # TensorFlow aborts on the strong hash of dense integers.
        usable = {"dense_inputs": dense[:1] if is_strong else dense}
        case("SparseCrossHashed", f"{is_strong}", **inputs | usable, **hashing)


def record() -> None:
    record_csv()
    record_crosses()
    case("StringToHashBucket", "plain", string_tensor=WORDS, num_buckets=10**15)
    for number, data in enumerate([strings(WORDS), strings(WORDS).reshape(2, 3), floats(2, 3), longs([])]):
        case("Fingerprint", str(number), data=data, method="farmhash64")
    case("Fingerprint", "unknown", data=[1], method="md5")
    for label, ids in {"plain": [2, 0, 2], "outside": [0, 1, 3]}.items():
        rows = strings(WORDS).reshape(3, 2)
        case("UnsortedSegmentJoin", label, inputs=rows, segment_ids=ids, num_segments=3, separator="-")
    for label, length in {"plain": 4, "odd": 3}.items():
        case("DecodePaddedRaw", label, input_bytes=WORDS, fixed_length=length, out_type="int16")
    special = [1 / 3, 0.1, 1e10, -0.0, np.nan, -np.inf]
    for label, inputs in {
        "floats": [array(special, "float32"), array(special, "float64")],
        "halves": [array(special, "float16"), array([True, False], "bool")],
        "strings": [strings("a"), strings(['"é\n\1'])],
        "nested": [longs(np.arange(112).reshape(2, 7, 8)), floats(0)],
    }.items():
        case("StringFormat", label, inputs=inputs, template="é {} and {}.", placeholder="{}")
    case("StringFormat", "everything", inputs=[longs(np.arange(9))], summarize=-1)
    case("StringFormat", "mismatch", inputs=[longs(1), longs(2)])
