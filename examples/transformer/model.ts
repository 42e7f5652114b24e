// A decoder-only transformer. Positions enter only as distances, so a cache of keys and values can slide for ever.
import * as tf from "eagerflow";

const WIDTH = 64;
const HEADS = 4;
const DEPTH = WIDTH / HEADS;
const LAYERS = 2;

/** One layer's keys and values for the latest tokens, each `[batch, heads, tokens, depth]`. */
export type Past = { keys: tf.Tensor; values: tf.Tensor };

function normalize(x: tf.Tensor): tf.Tensor {
  return x.mul(x.square().mean(-1, true).add(1e-5).rsqrt());
}

/** `context` is how many tokens each one attends to, itself included. */
export function createTransformer(vocabularySize: number, context: number) {
  let seed = 0;
  const matrix = (rows: number, columns: number, deviation = rows ** -0.5) =>
    tf.tidy(() => tf.variable(tf.randomNormal([rows, columns], 0, deviation, "float32", ++seed)));
  // Each head starts out preferring near tokens, by half as much as the head before.
  const nearness = Array.from({ length: HEADS }, (_, head) =>
    Array.from({ length: context }, (_, d) => -d / 2 ** head),
  );

  const embedding = matrix(vocabularySize, WIDTH, 1);
  const layers = Array.from({ length: LAYERS }, () => ({
    project: matrix(WIDTH, 3 * WIDTH),
    distanceBias: tf.variable(nearness),
    merge: matrix(WIDTH, WIDTH, 0.02),
    expand: matrix(WIDTH, 4 * WIDTH),
    contract: matrix(4 * WIDTH, WIDTH, 0.02),
  }));
  const readout = matrix(WIDTH, vocabularySize, 0.02);

  /** What is added to the scores of the last `count` of `total` tokens: `[heads, count, total]`. */
  function scoreBias(table: tf.Tensor, count: number, total: number): tf.Tensor {
    const positions = tf.range(0, total, 1, "int32");
    const distance = positions
      .slice(total - count)
      .expandDims(1)
      .sub(positions);
    const isVisible = distance.greaterEqual(0).logicalAnd(distance.less(context));
    return tf.where(isVisible, table.gather(distance.clipByValue(0, context - 1).toInt(), 1), -1e9);
  }

  function attend(x: tf.Tensor, layer: (typeof layers)[number], past?: Past): [tf.Tensor, Past] {
    const [batch, count] = x.shape;
    const byHead = x.matMul(layer.project).reshape([batch, count, 3, HEADS, DEPTH]).transpose([2, 0, 3, 1, 4]);
    const [queries, newKeys, newValues] = byHead.unstack();
    const keys = past ? tf.concat([past.keys, newKeys], 2) : newKeys;
    const values = past ? tf.concat([past.values, newValues], 2) : newValues;
    const total = keys.shape[2];

    const scores = queries.matMul(keys, false, true).mul(DEPTH ** -0.5);
    const weights = scores.add(scoreBias(layer.distanceBias, count, total)).softmax();
    const mixed = weights.matMul(values).transpose([0, 2, 1, 3]).reshape([batch, count, WIDTH]);
    const latest = (all: tf.Tensor) => all.slice([0, 0, Math.max(0, total - context), 0]);
    return [mixed.matMul(layer.merge), { keys: latest(keys), values: latest(values) }];
  }

  return {
    variables: [embedding, ...layers.flatMap((layer) => Object.values(layer)), readout],
    /** For `[batch, count]` tokens that follow those in `cache`: the logits of each one's successor, and a new cache. */
    forward(tokens: tf.Tensor, cache: Past[] = []): { logits: tf.Tensor; cache: Past[] } {
      let x = embedding.gather(tokens);
      const updated = layers.map((layer, index) => {
        const [attended, past] = attend(normalize(x), layer, cache[index]);
        x = x.add(attended);
        x = x.add(normalize(x).matMul(layer.expand).relu().matMul(layer.contract));
        return past;
      });
      return { logits: normalize(x).matMul(readout), cache: updated };
    },
  };
}
export type Transformer = ReturnType<typeof createTransformer>;
