// tensorflow/c/c_api.h: symbolic gradients.
import { addGradients } from "@eagerflow/core/formats/editable";
import { type CArray, checkArray, type Out, readString } from "../convention/arguments.ts";
import { reporting } from "../convention/functions.ts";
import { writeItems } from "../convention/results.ts";
import { liveGraph, readPorts, type TF_Graph, type TF_Output, toOutput } from "../objects/graph.ts";
import type { TF_Status } from "../objects/status.ts";

type Outputs = CArray<TF_Output>;
type Results = Out<TF_Output | null>;

function differentiate(
  g: TF_Graph,
  prefix: string | null,
  y: Outputs,
  ny: number,
  x: Outputs,
  nx: number,
  dx: Outputs,
  dy: Results,
): void {
  checkArray(dy);
  const gradients = addGradients(liveGraph(g), {
    targets: readPorts(y, ny),
    sources: readPorts(x, nx),
    upstream: dx === null ? undefined : readPorts(dx, ny),
    prefix: prefix === null ? undefined : readString(prefix),
  });
  writeItems(dy, nx, gradients.map(toOutput));
}

const withoutPrefix = reporting("TF_AddGradients", undefined, differentiate);
const withPrefix = reporting("TF_AddGradientsWithPrefix", undefined, differentiate);

/** Adds nodes that compute the gradient of the sum of `y` by each `x`, into `dy`. `dx` weights each `y`; null means ones. */
export function TF_AddGradients(
  g: TF_Graph,
  y: Outputs,
  ny: number,
  x: Outputs,
  nx: number,
  dx: Outputs,
  status: TF_Status,
  dy: Results,
): void {
  withoutPrefix(g, null, y, ny, x, nx, dx, dy, status);
}

/** `TF_AddGradients`, with the new nodes under a prefix that no node has yet. Null means `gradients`, with a number if need be. */
export function TF_AddGradientsWithPrefix(
  g: TF_Graph,
  prefix: string | null,
  y: Outputs,
  ny: number,
  x: Outputs,
  nx: number,
  dx: Outputs,
  status: TF_Status,
  dy: Results,
): void {
  withPrefix(g, prefix, y, ny, x, nx, dx, dy, status);
}
