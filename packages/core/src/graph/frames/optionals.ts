// What TensorFlow puts in the branches of an `If` that it has differentiated: one branch's intermediates, and the
// other's stand-ins for them.
import { attr, defineOp } from "../../ops/define.ts";
import { accumulate, zerosShapedLike } from "../../ops/emit.ts";
import {
  dispose,
  Owner,
  resourceHandle,
  type Tensor,
  tensor,
  type Variant,
  variantHandle,
  variantOf,
} from "../../runtime/index.ts";
import { ensure, isOpaque } from "../../tensor/index.ts";
import { isTrue } from "../loops.ts";

export class Optional implements Variant {
  readonly components: readonly Tensor[] | undefined;

  constructor(components?: readonly Tensor[]) {
    this.components = components?.map((component) => component.share(Owner.internal));
  }

  static of(handle: Tensor): Optional {
    const variant = variantOf(handle);
    ensure(variant instanceof Optional, () => "the variant is not an optional");
    return variant;
  }

  release(): void {
    dispose(this.components);
  }

  zerosLike(): Optional {
    return new Optional(this.components?.map(zerosShapedLike));
  }

  add(other: Variant): Optional {
    const isAlike = other instanceof Optional && other.components?.length === this.components?.length;
    ensure(isAlike, () => "optionals must have the same number of components");
    const others = other.components ?? [];
    return new Optional(this.components?.map((component, position) => accumulate(component, others[position])));
  }
}

export const OptionalFromValue = defineOp("OptionalFromValue", {
  inputs: { components: "...Toutput_types" },
  outputs: { optional: "variant" },
  attrs: { Toutput_types: attr.types(undefined, 1) },
  shape: () => [],
  acceptsPending: true,
  run: ({ components }) => variantHandle(new Optional(components)),
});

export const OptionalNone = defineOp("OptionalNone", {
  inputs: {},
  outputs: { optional: "variant" },
  shape: () => [],
  run: () => variantHandle(new Optional()),
  gradient: null,
});

export const OptionalHasValue = defineOp("OptionalHasValue", {
  inputs: { optional: "variant" },
  outputs: { has_value: "bool" },
  shape: () => [],
  run: ({ optional }) => tensor(Optional.of(optional).components !== undefined),
  gradient: null,
});

export const OptionalGetValue = defineOp("OptionalGetValue", {
  inputs: { optional: "variant" },
  outputs: { components: "...output_types" },
  attrs: { output_types: attr.types(undefined, 1), output_shapes: attr.shapes(undefined, 1) },
  shape: (_, { output_types, output_shapes }) => output_types.map((_, position) => output_shapes[position] ?? null),
  run({ optional }, { output_types }) {
    const { components } = Optional.of(optional);
    ensure(components, () => "the optional has no value");
    const dtypes = components.map(({ dtype }) => dtype);
    ensure(`${dtypes}` === `${output_types}`, () => `the optional holds [${dtypes}], not [${output_types}]`);
    return [...components];
  },
});

export const FakeParam = defineOp("FakeParam", {
  inputs: {},
  outputs: { output: "dtype" },
  attrs: { dtype: attr.type(), shape: attr.shape() },
  shape: () => null,
  run: (_, { dtype }) =>
    isOpaque(dtype) ? resourceHandle(new Optional(), Owner.scope, dtype) : tensor([], [0], dtype),
  gradient: null,
});

export const ToBool = defineOp("ToBool", {
  inputs: { input: "T" },
  outputs: { output: "bool" },
  attrs: { T: attr.type() },
  shape: () => [],
  *steps({ input }) {
    yield input;
    return [tensor(isTrue(input))];
  },
  gradient: null,
});
