// What every display shares.
import { type DType, Tensor } from "@eagerflow/core";
import { ensure, formatShape } from "@eagerflow/core/tensor";
import { parseHTML } from "linkedom/worker";

export const JUPYTER_DISPLAY = Symbol.for("Jupyter.display");

/** Something that a notebook shows when a cell ends in it, or when it is passed to `Deno.jupyter.display`. */
export interface Display {
  /** The content by media type. A PNG is in Base64. */
  readonly bundle: Readonly<Record<string, string>>;
}

export function display(summary: string, mediaType: string, content: string): Display {
  const bundle = { "text/plain": summary, [mediaType]: content };
  const shown = { bundle, [JUPYTER_DISPLAY]: () => bundle };
  return shown;
}

/** A kernel has no page, so markup is built in this one. It does the escaping. */
export function createDocument(): Document {
  return parseHTML("<!doctype html><html></html>").document;
}

export const isReal = (dtype: DType): boolean => /int|float|bool/.test(dtype);

export const summarize = ({ dtype, shape }: Tensor): string => `${dtype} ${formatShape(shape)}`;

export async function checkTensor(caller: string, tensor: Tensor): Promise<void> {
  ensure(tensor instanceof Tensor, () => `${caller} takes a tensor; make one with tf.tensor`);
  await tensor.ready();
}

/** Checks that `tensor` holds real numbers, and has one of `ranks`. */
export async function checkNumbers(caller: string, tensor: Tensor, ranks: number[]): Promise<void> {
  await checkTensor(caller, tensor);
  ensure(
    isReal(tensor.dtype) && ranks.includes(tensor.rank) && tensor.size > 0,
    () => `${caller} takes real numbers of rank ${ranks.join(" or ")}, but got ${summarize(tensor)}; try table`,
  );
}
