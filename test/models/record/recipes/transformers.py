"""Attention models: an encoder, and a decoder that generates inside its graph."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import KerasTensor, layers, ops

from ..case import Call, Case, Hashed
from ..weights import export
from .sequence import padded_tokens


class PositionEmbedding(keras.Layer):
    """Adds a learnt vector to each position."""

    def __init__(self, max_length: int) -> None:
        super().__init__()
        self.max_length = max_length

    def build(self, shape: tuple[int, ...]) -> None:
        self.table = self.add_weight(shape=(self.max_length, shape[-1]), name="embeddings")

    def call(self, x: tf.Tensor) -> tf.Tensor:
        return x + self.table[: ops.shape(x)[1]]


def feed_forward(x: KerasTensor) -> KerasTensor:
    return layers.Dense(x.shape[-1])(layers.Dense(4 * x.shape[-1], activation="gelu")(x))


def build_encoder(vocabulary: int, max_length: int, width: int, heads: int, depth: int) -> keras.Model:
    """BERT's layout, with token 0 as padding."""
    tokens = keras.Input((None,), dtype="int32", name="tokens")
    mask = ops.expand_dims(ops.not_equal(tokens, 0), 1)
    x = PositionEmbedding(max_length)(layers.Embedding(vocabulary, width)(tokens))
    x = layers.LayerNormalization(epsilon=1e-12)(x)
    for _ in range(depth):
        attended = layers.MultiHeadAttention(heads, width // heads)(x, x, attention_mask=mask)
        x = layers.LayerNormalization(epsilon=1e-12)(x + attended)
        x = layers.LayerNormalization(epsilon=1e-12)(x + feed_forward(x))
    return keras.Model(tokens, {"sequence": x, "pooled": layers.Dense(width, activation="tanh")(x[:, 0])})


def encoder(directory: Path) -> Case:
    export(build_encoder(vocabulary=200, max_length=32, width=48, heads=4, depth=3), directory)
    calls = [Call({"tokens": padded_tokens(lengths, 200, 2)}) for lengths in ([20], [11, 4, 8])]
    return Case("A three-layer encoder with a padding mask, layer norm and exact GELU.", calls)


class Gpt(tf.Module):
    """GPT-2's layout in plain TensorFlow ops, with a key-value cache."""

    VOCABULARY, MAX_LENGTH, WIDTH, HEADS, DEPTH = 96, 40, 32, 4, 2

    def __init__(self) -> None:
        super().__init__()
        random, width = np.random.default_rng(0), self.WIDTH

        def weight(name: str, *shape: int, mean: float = 0, deviation: float = 0.2) -> tf.Variable:
            return tf.Variable(random.normal(mean, deviation, shape), dtype=tf.float32, name=name)

        def norm() -> list[tf.Variable]:
            return [weight("gain", width, mean=1), weight("shift", width)]

        def dense(rows: int, columns: int) -> list[tf.Variable]:
            return [weight("kernel", rows, columns, deviation=rows**-0.5), weight("bias", columns)]

        self.tokens = weight("tokens", self.VOCABULARY, width, deviation=0.3)
        self.positions = weight("positions", self.MAX_LENGTH, width, deviation=0.8)
        self.blocks = [
            {
                "attention_norm": norm(),
                "qkv": dense(width, 3 * width),
                "merge": dense(width, width),
                "mlp_norm": norm(),
                "expand": dense(width, 4 * width),
                "contract": dense(4 * width, width),
            }
            for _ in range(self.DEPTH)
        ]
        self.final_norm = norm()

    @staticmethod
    def _norm(x: tf.Tensor, weights: list[tf.Variable]) -> tf.Tensor:
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-5) * weights[0] + weights[1]

    @staticmethod
    def _dense(x: tf.Tensor, weights: list[tf.Variable]) -> tf.Tensor:
        return tf.matmul(x, weights[0]) + weights[1]

    def _forward(self, ids: tf.Tensor, cache: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """The last position's logits, and the cache: [2, batch, heads, time, depth] per block."""
        batch, length, past = tf.shape(ids)[0], tf.shape(ids)[1], tf.shape(cache[0])[3]
        depth = self.WIDTH // self.HEADS
        visible = tf.linalg.band_part(tf.ones([length, past + length]), -1, past)
        x = tf.gather(self.tokens, ids) + self.positions[past : past + length]
        grown = []
        for block, remembered in zip(self.blocks, cache, strict=True):
            qkv = self._dense(self._norm(x, block["attention_norm"]), block["qkv"])
            qkv = tf.transpose(tf.reshape(qkv, [batch, length, 3, self.HEADS, depth]), [2, 0, 3, 1, 4])
            grown.append(tf.concat([remembered, qkv[1:]], axis=3))
            keys, values = tf.unstack(grown[-1])
            scores = tf.matmul(qkv[0], keys, transpose_b=True) * depth**-0.5
            attended = tf.matmul(tf.nn.softmax(tf.where(visible > 0, scores, -1e9)), values)
            attended = tf.reshape(tf.transpose(attended, [0, 2, 1, 3]), [batch, length, self.WIDTH])
            x += self._dense(attended, block["merge"])
            hidden = self._dense(self._norm(x, block["mlp_norm"]), block["expand"])
            x += self._dense(tf.nn.gelu(hidden, approximate=True), block["contract"])
        return tf.matmul(self._norm(x[:, -1], self.final_norm), self.tokens, transpose_b=True), grown

    @tf.function(input_signature=[tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([], tf.int32)])
    def generate(self, prompt: tf.Tensor, steps: tf.Tensor) -> dict[str, tf.Tensor]:
        def step(
            i: tf.Tensor, ids: tf.Tensor, cache: list[tf.Tensor], tokens: tf.Tensor, scores: tf.TensorArray
        ) -> tuple[object, ...]:
            logits, cache = self._forward(ids, cache)
            best = tf.argmax(logits, axis=-1, output_type=tf.int32)
            score = tf.gather(tf.nn.log_softmax(logits), best, batch_dims=1)
            return i + 1, best[:, None], cache, tf.concat([tokens, best[:, None]], 1), scores.write(i, score)

        depth = self.WIDTH // self.HEADS
        empty = [tf.zeros([2, tf.shape(prompt)[0], self.HEADS, 0, depth])] * self.DEPTH
        rows, cached = tf.TensorShape([None, None]), tf.TensorShape([2, None, self.HEADS, None, depth])
        *_, tokens, scores = tf.while_loop(
            lambda i, *_: i < steps,
            step,
            (0, prompt, empty, prompt, tf.TensorArray(tf.float32, steps)),
            shape_invariants=(tf.TensorShape([]), rows, [cached] * self.DEPTH, rows, None),
        )
        return {"tokens": tokens, "log_probabilities": tf.transpose(scores.stack())}


def gpt(directory: Path) -> Case:
    module = Gpt()
    tf.saved_model.save(module, str(directory), module.generate)
    calls = [
        Call({"prompt": Hashed(shape, 3, 0, Gpt.VOCABULARY, "int32"), "steps": np.int32(steps)})
        for shape, steps in (((1, 5), 24), ((3, 8), 10))
    ]
    return Case("Greedy decoding in a While loop whose tensors grow on every turn.", calls)
