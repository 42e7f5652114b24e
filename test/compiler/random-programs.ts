// Random programs that mix ops, gradients, reads, assignments and disposals. Their values are small whole numbers, so
// every order of summation gives the same bits, and a comparison cannot go both ways.
import { withAmbient } from "@eagerflow/core/runtime";
import * as tf from "eagerflow";
import fc from "fast-check";

const { raw } = tf;
const MAX_SIZE = 6000;
const BOUND = 9;

const pick = (items, choice) => items[choice % items.length];
const clip = (t) => raw.ClipByValue({ t, clip_value_min: -BOUND, clip_value_max: BOUND });
const axisOf = (x, choice) => choice % x.rank;

function filled(shape, seed) {
  const size = shape.reduce((a, b) => a * b, 1);
  const values = Float32Array.from({ length: size }, (_, i) => ((i * i * 7 + i * (seed + 3) + seed) % 9) - 4);
  return tf.tensor(values, shape);
}

/** Something that broadcasts with `x`: an earlier tensor where one fits. */
function partner({ pool }, x, choice) {
  const fits = (y) => y.rank <= x.rank && y.shape.every((n, at) => n === 1 || n === x.shape[at + x.rank - y.rank]);
  const candidates = pool.filter(fits);
  const thinned = x.shape.map((n, axis) => ((choice >> axis) & 1 ? 1 : n));
  return choice % 4 === 0 || candidates.length === 0 ? filled(thinned, choice) : pick(candidates, choice >> 2);
}

const asImage = (x) => raw.Reshape({ tensor: x, shape: [1, 1, 1, ...x.shape].slice(-3).toSpliced(0, 0, -1) });

/** Each takes the machine, a tensor of rank 1 or more, and two numbers to choose with. */
const OPS = {
  binary: (machine, x, a, b) =>
    clip(raw[pick(["AddV2", "Sub", "Mul", "Maximum", "Minimum"], a)]({ x, y: partner(machine, x, b) })),
  scalar: (_, x, a, b) => clip(raw[pick(["AddV2", "Mul"], a)]({ x, y: (b % 5) - 2 })),
  unary: (_, x, a) => (a % 3 === 0 ? raw.Relu({ features: x }) : raw[pick(["Neg", "Abs"], a)]({ x })),
  select: (machine, x, a, b) =>
    raw.SelectV2({ condition: raw.Less({ x, y: partner(machine, x, a) }), t: x, e: partner(machine, x, b) }),
  cast: (_, x, a) =>
    raw.Cast({ x: raw.Cast({ x, DstT: pick(["int8", "float16", "int64", "bool", "int32"], a) }), DstT: "float32" }),
  sum: (_, x, a, b) => clip(raw.Sum({ input: x, axis: [axisOf(x, a)], keep_dims: b % 2 === 0 })),
  total: (_, x) => clip(raw.Sum({ input: x, axis: x.shape.map((_, axis) => axis), keep_dims: true })),
  centre: (_, x, a) => {
    const axis = a % 3 === 0 ? [axisOf(x, a >> 2)] : [-1];
    return clip(raw.Sub({ x, y: raw.Sum({ input: x, axis, keep_dims: true }) }));
  },
  transpose: (_, x, a) => raw.Transpose({ x, perm: x.shape.map((_, axis) => (axis + 1 + a) % x.rank) }),
  flip: (_, x, a) => raw.ReverseV2({ tensor: x, axis: [axisOf(x, a)] }),
  reshape: (_, x, a) => {
    const factors = [1, 2, 3, 4, 5, 6, 8].filter((factor) => x.size % factor === 0);
    return raw.Reshape({ tensor: x, shape: a % 2 ? [pick(factors, a >> 1), -1] : [-1, pick(factors, a >> 1)] });
  },
  slice: (_, x, a, b) => {
    const axis = axisOf(x, a);
    const size = Math.ceil(x.shape[axis] / 2);
    const begin = x.shape.map(() => 0).with(axis, b % (x.shape[axis] - size + 1));
    return raw.Slice({ input: x, begin, size: x.shape.with(axis, size) });
  },
  pad: (_, x, a) => raw.Pad({ input: x, paddings: x.shape.map((_, axis) => [(a >> axis) & 1, (a >> (axis + 2)) & 1]) }),
  tile: (_, x, a) => raw.Tile({ input: x, multiples: x.shape.map(() => 1).with(axisOf(x, a), 2) }),
  concat: (_, x, a, b) => raw.ConcatV2({ values: [x, raw.Neg({ x }), x].slice(b % 2), axis: axisOf(x, a) }),
  gather: (_, x, a, b) => {
    const axis = axisOf(x, a);
    return raw.GatherV2({ params: x, indices: [b % x.shape[axis], 0, (b >> 3) % x.shape[axis]], axis });
  },
  cumsum: (_, x, a, b) => clip(raw.Cumsum({ x, axis: axisOf(x, a), exclusive: b % 2 === 0, reverse: b % 3 === 0 })),
  addMany: (machine, x, a) => {
    const others = Array.from({ length: 12 }, (_, at) =>
      raw.BroadcastTo({ input: partner(machine, x, a + at), shape: x.shape }),
    );
    return clip(raw.AddN({ inputs: [x, ...others] }));
  },
  matmul: (machine, x, a) => {
    const rows = raw.Reshape({ tensor: x, shape: [-1, x.shape.at(-1)] });
    const other = a % 2 ? rows : filled([pick(machine.sizes, a >> 1), x.shape.at(-1)], a);
    return clip(raw.MatMul({ a: rows, b: other, transpose_b: true }));
  },
  convolve: (_, x, a, b) => {
    const stride = 1 + (b % 2);
    const filter = filled([1 + (a % 3), 2, x.shape.at(-1), 3], a);
    return clip(raw.Conv2D({ input: asImage(x), filter, strides: [1, stride, stride, 1], padding: "SAME" }));
  },
  pool: (_, x) => raw.MaxPool({ input: asImage(x), ksize: [1, 2, 2, 1], strides: [1, 2, 2, 1], padding: "SAME" }),
};

function apply(machine, name, x, a, b) {
  const input = x.rank === 0 || x.rank > 4 ? raw.Reshape({ tensor: x, shape: [-1] }) : x;
  const result = OPS[name](machine, input, a, b);
  return result.size <= MAX_SIZE ? result : raw.Identity({ input });
}

const choice = fc.nat(1000);
const instruction = fc.record({
  action: fc.constantFrom(
    ...Array(8).fill("op"),
    "gradient",
    "read",
    "softmax",
    "assign",
    "dispose",
    "dispose",
    "pause",
  ),
  op: fc.constantFrom("binary", "binary", "binary", "centre", ...Object.keys(OPS)),
  operand: fc.nat(3),
  a: choice,
  b: choice,
  isTidy: fc.boolean(),
});

export const programs = fc.array(instruction, { minLength: 4, maxLength: 24, size: "max" });
export const sizeLists = fc.array(fc.constantFrom(1, 2, 3, 4, 5, 6, 8, 12, 17), { minLength: 3, maxLength: 3 });

/** Runs a program on the current device, and gives all that it read. With `isStepwise` no two instructions fuse. */
export async function runProgram(program, sizes, isStepwise = false) {
  const weights = tf.tidy(() => tf.variable(filled(sizes.slice(1), 1)));
  const machine = { sizes, pool: [weights, filled(sizes, 2), filled(sizes.slice(1), 3)] };
  const { pool } = machine;
  const reads = [];
  const strays = [];
  const read = async (tensor) => reads.push({ shape: tensor.shape, values: Array.from(await tensor.data()) });
  for (const { action, op, operand, a, b, isTidy } of program) {
    const x = pool.at(-1 - (operand % pool.length));
    if (action === "op") {
      // Without `tidy` the intermediates stay alive, which is what makes recipes.
      const compute = () => apply(machine, op, x, a, b);
      pool.push(isTidy ? tf.tidy(compute) : keepingEverything(compute, strays));
    } else if (action === "gradient") {
      pool.push(tf.tidy(() => gradientOf(machine, op, x, a, b)));
    } else if (action === "read") {
      await read(x);
    } else if (action === "softmax") {
      using result = tf.tidy(() =>
        raw.Softmax({ logits: raw.Reshape({ tensor: x, shape: [-1, x.shape.at(-1) ?? 1] }) }),
      );
      await read(result);
    } else if (action === "assign") {
      tf.tidy(() => weights.assignSub(raw.Sign({ x: apply(machine, "binary", weights, a, b) })));
    } else if (action === "dispose" && x !== weights) {
      pool.splice(pool.indexOf(x), 1)[0].dispose();
      tf.dispose(strays.splice(0, a % 4));
    } else if (action === "pause") {
      await Promise.resolve();
    }
    if (isStepwise) await pool.at(-1).data();
  }
  for (const tensor of pool.toReversed()) await read(tensor);
  tf.dispose([pool, strays]);
  return reads;
}

function gradientOf(machine, op, x, a, b) {
  using tape = new tf.GradientTape();
  tape.watch(x);
  const y = tape.record(() => raw.Square({ x: apply(machine, op, x, a, b) }));
  return clip(tape.gradient(y, x) ?? x);
}

/** The result of `compute`. Every other tensor that it makes goes to `strays`. */
export function keepingEverything(compute, strays) {
  const scope = [];
  const result = withAmbient({ scope }, compute);
  strays.push(...scope.filter((tensor) => tensor !== result));
  return result;
}
