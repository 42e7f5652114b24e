// Local response normalisation: each channel is divided by a power of the energy of those around it.
import { generate, type LazyTensor, map, pow, reduce, type Scalar } from "../../ir/index.ts";
import { tensor } from "../../runtime/index.ts";
import {
  ensure,
  mergeShapes,
  type PartialShape,
  type Shape,
  SINGLE_AND_HALF_TYPES,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { add, div, invoke, mul, reshape, reshapeLike, square, type Tensor } from "../emit.ts";
import { sizeBetween, sizeVector } from "../movement/index-tensors.ts";

const ATTRS = {
  depth_radius: attr.int(5),
  bias: attr.float(1),
  alpha: attr.float(1),
  beta: attr.float(0.5),
  T: attr.type(SINGLE_AND_HALF_TYPES, "float32"),
};

type Settings = Readonly<Record<"depth_radius" | "bias" | "alpha" | "beta", number>>;

function checkedShape(shape: PartialShape, name: string, { depth_radius }: Settings): Shape {
  ensure(depth_radius >= 0, () => `depth_radius is ${depth_radius}, but must not be negative`);
  return withRank(shape, 4, name);
}

function sumNeighbours(image: LazyTensor, { depth_radius }: Settings): LazyTensor {
  const radius = Math.min(depth_radius, image.shape[3] - 1);
  return generate(image.shape, "float32", (at) =>
    reduce("sum", [2 * radius + 1], ([step]) => image.at(at.with(3, at[3].add(step).sub(radius)))),
  );
}

function energyOf(image: LazyTensor, settings: Settings): LazyTensor {
  const squares = map("float32", [image], (value) => value.mul(value));
  return map("float32", [sumNeighbours(squares, settings)], (total) => total.mul(settings.alpha).add(settings.bias));
}

/** As in TensorFlow, the default exponent takes a square root, which costs far less than a power. */
function dampingOf(energy: Scalar, { beta }: Settings): Scalar {
  return beta === 0.5 ? energy.like(1).div(energy.sqrt()) : pow(energy, energy.like(-beta));
}

export const LRN = defineOp("LRN", {
  inputs: { input: "T" },
  outputs: { output: "T" },
  attrs: ATTRS,
  shape: ({ input }, settings) => checkedShape(input.shape, "input", settings),
  lower: ({ input }, settings) =>
    map(settings.T, [input, energyOf(input, settings)], (x, energy) => x.mul(dampingOf(energy, settings))),
  gradient: (input_grads, { inputs, output, attrs: { depth_radius, bias, alpha, beta } }) => ({
    input: () =>
      invoke("LRNGrad", {
        input_grads,
        input_image: inputs.input,
        output_image: output,
        depth_radius,
        bias,
        alpha,
        beta,
      }),
  }),
});

/** `sumNeighbours` in ops: a convolution with ones, along the channels. */
function emitNeighbourSums(image: Tensor, { depth_radius }: Settings): Tensor {
  const input = reshape(image, sizeVector([sizeBetween(image, 0, 3), 1, sizeBetween(image, 3), 1]));
  const filter = invoke("Fill", { dims: [1, 2 * depth_radius + 1, 1, 1], value: tensor(1, [], image.dtype) });
  return reshapeLike(invoke("Conv2D", { input, filter, strides: [1, 1, 1, 1], padding: "SAME" }), image);
}

export const LRNGrad = defineOp("LRNGrad", {
  inputs: { input_grads: "T", input_image: "T", output_image: "T" },
  outputs: { output: "T" },
  attrs: ATTRS,
  shape: ({ input_grads, input_image, output_image }, settings) => {
    const image = mergeShapes(input_image.shape, output_image.shape, "input_image and output_image");
    return checkedShape(mergeShapes(input_grads.shape, image, "input_grads and input_image"), "input_grads", settings);
  },
  lower: ({ input_grads, input_image, output_image }, settings) => {
    const { alpha, beta, T } = settings;
    const energies = energyOf(input_image, settings);
    const pulls = map("float32", [input_grads, output_image, energies], (dy, y, energy) => dy.mul(y).div(energy));
    return map(T, [input_grads, input_image, energies, sumNeighbours(pulls, settings)], (dy, x, energy, pull) =>
      dy.mul(dampingOf(energy, settings)).sub(x.mul(pull).mul(2 * alpha * beta)),
    );
  },
  gradient: (upstream, { inputs: { input_grads: dy, input_image: x, output_image: y }, attrs }) => {
    const { bias, alpha, beta } = attrs;
    const energy = add(mul(emitNeighbourSums(square(x), attrs), alpha), bias);
    const direct = mul(upstream, invoke("Pow", { x: energy, y: -beta }));
    // What reaches each product `dy * y`.
    const pulled = div(mul(emitNeighbourSums(mul(upstream, x), attrs), -2 * alpha * beta), energy);
    return {
      input_grads: () => add(direct, mul(pulled, y)),
      output_image: () => mul(pulled, dy),
      input_image: () => {
        const throughEnergy = emitNeighbourSums(div(mul(dy, add(mul(direct, beta), mul(pulled, y))), energy), attrs);
        const pull = emitNeighbourSums(div(mul(dy, y), energy), attrs);
        return mul(add(mul(x, throughEnergy), mul(mul(upstream, pull), beta)), -2 * alpha);
      },
    };
  },
  saves: ["input_grads", "input_image", "output_image"],
});
