// What the compiler hands to a backend. Expressions in a kernel load from its buffers with one flat index. Axes of
// extent 1 are gone, neighbours that every index treats as one are merged, and no extent is 0.
import type { StorageType } from "../tensor/index.ts";
import type { Axis, Expression, Reduce, Reducer, Source, Variable } from "./expression.ts";

export interface KernelBuffer extends Source {
  /** Its position in `Kernel.buffers`, and in the list given to `launch`. */
  readonly slot: number;
  /**
   * A `write` buffer starts with garbage, or with what other kernels wrote to elements that this one must leave
   * alone. An `update` buffer is read too: in a map only at the index that the same point stores, so a point must
   * evaluate all its values before it stores any, and must not be run twice.
   */
  readonly access: "read" | "write" | "update";
}

/** `value` has the buffer's scalar type, and already fits its dtype exactly. No two points store one element. */
export interface Store {
  readonly buffer: KernelBuffer;
  readonly index: Expression;
  readonly value: Expression;
}

interface KernelCommon {
  /** Two `read` slots may be given the same buffer. A written one is in no other slot. */
  readonly buffers: readonly KernelBuffer[];
  /** The number of 32-bit words in the parameters. */
  readonly parameterWords: number;
}

/**
 * `sum` is `Σ left * right` over `depth`: a matrix product, a convolution or the gradient of one. `left` does not
 * depend on `columns` nor `right` on `rows`; each is nearly always a (guarded) load. A list may be empty.
 */
export interface Contraction {
  readonly batch: readonly Axis[];
  readonly rows: readonly Axis[];
  /** Where `rows` and `columns` both have axes, these are the more inward in the output. */
  readonly columns: readonly Axis[];
  readonly depth: readonly Axis[];
  readonly left: Expression;
  readonly right: Expression;
  /** The one reduction in the stores' values, whose other parts are the epilogue. */
  readonly sum: Reduce;
}

/**
 * For each point of `axes` and then of `rowAxes`, does the stores. Values may hold reductions and loops.
 *
 * `rowAxes` is empty except in a row kernel such as softmax. There, reductions that depend only on `axes` run over
 * these very `rowAxes`, so that a value which two passes share is one expression; they may nest. A store whose index
 * does not depend on `rowAxes` is done once for the row.
 */
export interface MapKernel extends KernelCommon {
  readonly kind: "map";
  /** Outermost first, in the order of the first output. */
  readonly axes: readonly Axis[];
  readonly rowAxes: readonly Axis[];
  readonly stores: readonly Store[];
  /** A faster way to the same result, which a backend may ignore. */
  readonly contraction?: Contraction;
}

/** For each point of `axes`, stores the inclusive running combination of `store.value` along `along`. */
export interface ScanKernel extends KernelCommon {
  readonly kind: "scan";
  readonly axes: readonly Axis[];
  readonly along: Axis;
  readonly store: Store;
  /** An associative expression of `earlier` and `later`, with the neutral value `identity`. */
  readonly combine: Expression;
  readonly earlier: Variable;
  readonly later: Variable;
  readonly identity: Expression;
}

/**
 * For each point of `axes` and `sliceAxes` where `guard` holds, combines `store.value` into an `update` buffer.
 * Points that differ in `sliceAxes` never meet. Others may, and are then combined in any order, except that
 * `replace` is given only points that do not meet. Only `replace` is given a dtype narrower than 32 bits.
 */
export interface ScatterKernel extends KernelCommon {
  readonly kind: "scatter";
  readonly axes: readonly Axis[];
  readonly sliceAxes: readonly Axis[];
  readonly reducer: Reducer | "replace";
  readonly guard: Expression;
  readonly store: Store;
}

/**
 * For each point of `axes`, sorts the positions of `along` by `store.value` (uint32 or uint64), ascending and stably.
 * The position of rank `rank` goes to `store.index` in an int32 buffer; `rank` may be shorter than `along`.
 */
export interface SortKernel extends KernelCommon {
  readonly kind: "sort";
  readonly axes: readonly Axis[];
  readonly along: Axis;
  readonly rank: Axis;
  readonly store: Store;
}

export type Kernel = MapKernel | ScanKernel | ScatterKernel | SortKernel;

export function kernelBuffer(
  id: number,
  slot: number,
  dtype: StorageType,
  access: KernelBuffer["access"],
): KernelBuffer {
  return { id, slot, dtype, access, users: [] };
}
