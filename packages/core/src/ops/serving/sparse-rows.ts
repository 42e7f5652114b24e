import { type DType, type Element, type HostTensor, hostTensor, type Shape } from "../../tensor/index.ts";

export function longest(rows: readonly { length: number }[]): number {
  return rows.reduce((most, { length }) => Math.max(most, length), 0);
}

/** The indices, values and shape of the sparse tensor in which row `r` starts at `prefixes[r]`. */
export function toSparse(dtype: DType, outerShape: Shape, prefixes: number[][], rows: Element[][]): HostTensor[] {
  const values = rows.flat();
  const positions = rows.flatMap((row, at) => row.flatMap((_, column) => [...prefixes[at], column]));
  const shape = [...outerShape, longest(rows)];
  return [
    hostTensor("int64", [values.length, shape.length], positions),
    hostTensor(dtype, [values.length], values),
    hostTensor("int64", [shape.length], shape),
  ];
}
