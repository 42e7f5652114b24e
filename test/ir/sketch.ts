// Kernels written by hand, so that a test can aim at one schedule, and the means to run one on any backend.
import {
  type Axis,
  affine,
  axis,
  type Backend,
  type Expression,
  integer,
  type Kernel,
  type KernelBuffer,
  kernelBuffer,
  load,
  nextId,
  parameter,
  Scalar,
  type Store,
  TRUE,
} from "@eagerflow/core/ir";
import { type Element, encodeElements, type HostData, type StorageType } from "@eagerflow/core/tensor";

type Distributed<Each> = Each extends Kernel ? Omit<Each, "buffers" | "parameterWords"> : never;
export type KernelBody = Distributed<Kernel>;

/** Small whole numbers, whose sums are exact in any order. */
export function smallIntegers(position: number): number {
  const mixed = Math.imul(position + 1, 0x9e3779b1);
  return ((mixed ^ (mixed >>> 15)) >>> 0) % 7;
}

export class Sketch {
  readonly buffers: KernelBuffer[] = [];
  readonly contents: HostData[] = [];
  readonly words: number[] = [];
  /** Whether extents and strides are parameters. */
  readonly isWidened: boolean;

  constructor(isWidened = false) {
    this.isWidened = isWidened;
  }

  #parameter(value: number, multipleOf: number): Expression {
    return parameter("int32", this.words.push(value) - 1, value, multipleOf);
  }

  #size(value: number): Expression {
    return this.isWidened && value > 1 ? this.#parameter(value, value % 4 === 0 ? 4 : 1) : integer(value);
  }

  axes(...extents: number[]): Axis[] {
    return extents.map((extent) => axis(this.#size(extent)));
  }

  /** The row-major position in `shape`, after an offset that is a parameter. */
  index(coordinates: readonly (Expression | Scalar)[], shape: readonly number[], offset = 0): Expression {
    const terms = coordinates.map((coordinate, place) => ({
      operand: coordinate instanceof Scalar ? coordinate.expression : coordinate,
      scale: this.#size(shape.slice(place + 1).reduce((a, b) => a * b, 1)),
    }));
    return affine(this.#parameter(offset, offset % 4 === 0 ? 4 : 1), terms);
  }

  buffer(access: KernelBuffer["access"], dtype: StorageType, length: number, fill?: (position: number) => Element) {
    const slot = this.buffers.length;
    const element = fill ?? ((position: number) => smallIntegers(position + 1000 * slot) - 3);
    const elements = dtype.endsWith("64") ? new Array<Element>(length) : new Float64Array(length);
    for (let position = 0; position < length; position++) elements[position] = element(position);
    this.contents.push(encodeElements(dtype, elements));
    this.buffers.push(kernelBuffer(nextId(), slot, dtype, access));
    return this.buffers[slot];
  }

  /** A new input of `shape`, read at `coordinates`. */
  read(
    coordinates: readonly (Expression | Scalar)[],
    shape: readonly number[],
    options: { dtype?: StorageType; guard?: Scalar; fill?: (position: number) => Element } = {},
  ): Scalar {
    const length = shape.reduce((a, b) => a * b, 1);
    const buffer = this.buffer("read", options.dtype ?? "float32", length, options.fill);
    return new Scalar(load(buffer, options.guard?.expression ?? TRUE, [this.index(coordinates, shape)]));
  }

  /** A store to a new output that has other values before and after `shape`, which must survive. */
  write(
    value: Scalar,
    coordinates: readonly Expression[],
    shape: readonly number[],
    dtype?: StorageType,
    offset = 4,
  ): Store {
    const length = shape.reduce((a, b) => a * b, 1) + offset + 3;
    const buffer = this.buffer("write", dtype ?? value.type, length);
    return { buffer, index: this.index(coordinates, shape, offset), value: value.expression };
  }

  kernel(body: KernelBody): Kernel {
    return { ...body, buffers: this.buffers, parameterWords: this.words.length };
  }

  /** The contents of every buffer that is not only read, after one launch. */
  async run(backend: Backend, body: KernelBody): Promise<HostData[]> {
    const buffers = this.buffers.map(({ dtype, slot }) => backend.upload(dtype, this.contents[slot]));
    try {
      backend.launch(backend.compile(this.kernel(body)), buffers, Uint32Array.from(this.words));
      const written = this.buffers.filter(({ access }) => access !== "read");
      return await Promise.all(written.map(({ slot }) => backend.read(buffers[slot])));
    } finally {
      for (const buffer of buffers) backend.free(buffer);
    }
  }
}
