"""Recurrent Keras 3 models, which export as While loops over tensor lists."""

from pathlib import Path

import keras
import numpy as np
from keras import layers

from ..case import Call, Case, Hashed
from ..weights import export


def padded_tokens(lengths: list[int], vocabulary: int, seed: int) -> np.ndarray:
    """Rows of ids from 1 up, padded with 0 to the longest."""
    tokens = Hashed((len(lengths), max(lengths)), seed, 1, vocabulary, "int32").array()
    return tokens * (np.arange(max(lengths)) < np.array(lengths)[:, None])


def lstm_masking(directory: Path) -> Case:
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    x = layers.Embedding(50, 16, mask_zero=True)(tokens)
    sequence = layers.LSTM(24, return_sequences=True)(x)
    last, _, cell = layers.LSTM(12, return_state=True)(sequence)
    outputs = {"sequence": sequence, "cell": cell, "logits": layers.Dense(5)(last)}
    export(keras.Model(tokens, outputs), directory)
    calls = [Call({"tokens": padded_tokens(lengths, 50, 1)}) for lengths in ([7], [12, 3, 1, 9])]
    return Case("Two LSTMs over padded rows; batch size and length are both dynamic.", calls)


def bidirectional_gru(directory: Path) -> Case:
    frames = keras.Input((None, 10), name="frames")
    x = layers.Bidirectional(layers.GRU(16, return_sequences=True))(frames)
    tags = layers.Dense(6, activation="softmax")(x)
    summary = layers.Bidirectional(layers.GRU(8, reset_after=False), merge_mode="sum")(x)
    export(keras.Model(frames, {"tags": tags, "summary": summary}), directory)
    calls = [Call({"frames": Hashed(shape, 1, -2, 2)}) for shape in ((1, 20, 10), (3, 7, 10))]
    return Case("Two bidirectional GRUs, one of each reset convention.", calls)
