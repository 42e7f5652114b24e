// tensorflow/c/c_api.h: while loops.
import { LoopBuilder } from "@eagerflow/core/formats/editable";
import { ensure } from "@eagerflow/core/tensor";
import { type CArray, checkArray, type Out, readArray, readString } from "../convention/arguments.ts";
import { plain, reporting } from "../convention/functions.ts";
import { destroy, live, unexpected } from "../convention/misuse.ts";
import { writeItems } from "../convention/results.ts";
import { liveGraph, readPort, readPorts, TF_Graph, type TF_Output, toOutput } from "../objects/graph.ts";
import type { TF_Status } from "../objects/status.ts";

/** A loop that is being built. The caller fills in `cond_output`, `body_outputs` and `name`. */
export interface TF_WhileParams {
  readonly ninputs: number;
  readonly cond_graph: TF_Graph | null;
  readonly cond_inputs: readonly TF_Output[] | null;
  cond_output: TF_Output | null;
  readonly body_graph: TF_Graph | null;
  readonly body_inputs: readonly TF_Output[] | null;
  body_outputs: (TF_Output | null)[] | null;
  name: string | null;
}

/** By the graph of the condition, since the struct itself may be copied. */
const loops = new WeakMap<TF_Graph, LoopBuilder>();

const start = reporting(
  "TF_NewWhile",
  null,
  (g: TF_Graph, inputs: CArray<TF_Output>, ninputs: number): TF_WhileParams => {
    const loop = new LoopBuilder(liveGraph(g), readPorts(inputs, ninputs));
    const cond_graph = new TF_Graph(loop.cond.graph);
    loops.set(cond_graph, loop);
    return {
      ninputs: loop.cond.inputs.length,
      cond_graph,
      cond_inputs: loop.cond.inputs.map(toOutput),
      cond_output: toOutput(null),
      body_graph: new TF_Graph(loop.body.graph),
      body_inputs: loop.body.inputs.map(toOutput),
      body_outputs: loop.body.inputs.map(() => toOutput(null)),
      name: null,
    };
  },
);

/** Starts a loop over variables that begin as `inputs`, with an empty graph for its condition and one for its body. */
export function TF_NewWhile(...args: Parameters<typeof start>): TF_WhileParams {
  const graphs = { cond_graph: null, cond_inputs: null, body_graph: null, body_inputs: null, body_outputs: null };
  return start(...args) ?? { ...graphs, ninputs: 0, cond_output: toOutput(null), name: null };
}

/** Those of its graphs that are not null. */
function graphsOf(params: TF_WhileParams): TF_Graph[] {
  if (typeof params !== "object" || params === null) throw unexpected("a TF_WhileParams", params);
  return [params.cond_graph, params.body_graph].filter((graph) => graph !== null).map((graph) => live(TF_Graph, graph));
}

function deleteAll(graphs: readonly TF_Graph[]): void {
  for (const graph of graphs) destroy(TF_Graph, graph);
}

const finish = reporting(
  "TF_FinishWhile",
  undefined,
  (params: TF_WhileParams, outputs: Out<TF_Output | null>): void => {
    const graphs = graphsOf(params);
    checkArray(outputs);
    try {
      const { cond_output, body_outputs, name } = params;
      const loop = loops.get(graphs[0]);
      ensure(loop, () => "The TF_WhileParams must come from a TF_NewWhile that succeeded");
      ensure(cond_output?.oper, () => "cond_output is not set");
      const results = readArray(body_outputs, loop.body.inputs.length, (result, position) => {
        ensure(result?.oper, () => `body_outputs[${position}] is not set`);
        return readPort(result);
      });
      ensure(name !== null, () => "The loop has no name");
      writeItems(outputs, results.length, loop.finish(readString(name), readPort(cond_output), results).map(toOutput));
    } finally {
      deleteAll(graphs);
    }
  },
);

/** Adds the loop to the outer graph, and writes the final values of its variables. Its two graphs are deleted either way. */
export function TF_FinishWhile(params: TF_WhileParams, status: TF_Status, outputs: Out<TF_Output | null>): void {
  finish(params, outputs, status);
}

/** Deletes the loop's two graphs, and adds nothing. */
export const TF_AbortWhile = plain("TF_AbortWhile", (params: TF_WhileParams) => deleteAll(graphsOf(params)));
