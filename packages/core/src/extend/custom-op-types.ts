// The types of `defineOp`. An op's arguments and attrs, written once, type its every callback and its calls.
import type { Scalar } from "../ir/index.ts";
import type { Tensor, TensorLike } from "../runtime/index.ts";
import type {
  Arguments,
  Attr,
  AttrDeclarations,
  AttrValues,
  Named,
  OneOrList,
  OpEntry,
  Results,
} from "../table/index.ts";
import type { DType, Shape } from "../tensor/index.ts";

/** What `data()` gives for each dtype. */
interface Arrays {
  bool: Uint8Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  /** A `Float16Array`, which not every `lib` declares. It has the same members. */
  float16: Float32Array;
  bfloat16: Float32Array;
  float32: Float32Array;
  float64: Float64Array;
  complex64: Float32Array;
  complex128: Float64Array;
  string: string[];
  resource: never;
  variant: never;
}

/** The dtypes that an argument of this type can have. */
type DTypeOf<Type, Declarations extends AttrDeclarations> = Type extends `${string}*${infer Element}`
  ? DTypeOf<Element, Declarations>
  : Type extends DType
    ? Type
    : Type extends keyof Declarations
      ? Declarations[Type]["default"] & DType
      : DType;

/** An input of a `cpu` kernel. */
export interface HostArray<Type extends DType = DType> {
  readonly dtype: Type;
  readonly shape: Shape;
  /** A flat copy of the elements. */
  readonly data: Arrays[Type];
}

/** An output of a `cpu` kernel: its elements, with their shape if the shape function cannot tell it. */
export type HostResult = TensorLike | { readonly shape: Shape; readonly data: TensorLike };

type Returned<Outputs extends Arguments> = keyof Outputs extends never ? unknown : Results<Outputs, HostResult>;

/** A shader with more to say than its text. */
export interface Shader<Inputs extends Arguments, Outputs extends Arguments, Declarations extends AttrDeclarations> {
  /** WGSL. The bindings are declared for it. */
  readonly code: string;
  /** The size of the grid, for `code` that has its own `@compute` entry point. The outputs then start as zeros. */
  workgroups?(shapes: Named<Inputs & Outputs, Shape>, attrs: AttrValues<Declarations>): number | readonly number[];
  /** Integer outputs to declare as arrays of atomics. */
  readonly atomics?: readonly (keyof Outputs & string)[];
}

/** The ways to compute an op. One that suits the device is preferred to `expression`, which suits any. */
export interface Kernels<Inputs extends Arguments, Outputs extends Arguments, Declarations extends AttrDeclarations> {
  /** One element of the output from the matching elements of the inputs, which broadcast. It fuses with its neighbours. */
  expression?(elements: Named<Inputs, Scalar>, attrs: AttrValues<Declarations>): Scalar;
  /** For the GPU: WGSL that defines `fn element(index: u32)`, which is called for each element of the first output. */
  readonly wgsl?: string | Shader<Inputs, Outputs, Declarations>;
  /** For the CPU: a function over typed arrays. It may return a promise. */
  cpu?(
    inputs: {
      readonly [Name in keyof Inputs]: OneOrList<Inputs[Name], HostArray<DTypeOf<Inputs[Name], Declarations>>>;
    },
    attrs: AttrValues<Declarations>,
  ): Returned<Outputs> | Promise<Returned<Outputs>>;
}

type Entry<Inputs extends Arguments, Outputs extends Arguments, Declarations extends AttrDeclarations> = OpEntry<
  Inputs,
  Outputs,
  Declarations,
  never,
  Tensor
>;

/** What `defineOp` takes. */
export interface CustomOpOptions<
  Inputs extends Arguments,
  Outputs extends Arguments,
  Declarations extends AttrDeclarations,
> extends Kernels<Inputs, Outputs, Declarations>,
    Pick<Entry<Inputs, Outputs, Declarations>, "inputs" | "outputs" | "attrs" | "sizedBy" | "gradient" | "saves"> {
  /** The outputs' shapes from the inputs', where `null` is an unknown rank and -1 an unknown size. */
  readonly shape?: Entry<Inputs, Outputs, Declarations>["shape"];
  /** Whether a call has effects, or may give another result each time. Traced functions then keep and order it. */
  readonly isStateful?: boolean;
}

/** Which calls a kernel takes, among several. */
export interface KernelChoice {
  /** For each type attr, the dtypes that it takes. By default all. */
  readonly types?: Readonly<Record<string, readonly DType[]>>;
  /** The highest wins. By default 0, as for a built-in op's own code, which loses a tie. */
  readonly priority?: number;
}

/** `attr.type`, remembering which dtypes it allows. */
export type TypeAttrDeclaration = <
  const Allowed extends DType = DType,
  Default extends Allowed | undefined = undefined,
>(
  allowed?: readonly Allowed[],
  fallback?: Default,
) => Attr<Allowed, [Default] extends [undefined] ? false : true>;
