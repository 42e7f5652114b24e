// Adding a GraphDef to a graph that may have nodes already.
import { ensure } from "../../tensor/index.ts";
import { VERSIONS } from "../graph-def/export.ts";
import type { GraphDef, NodeDef } from "../protobuf/generated/graph_pb.ts";
import type { EditableGraph } from "./graph.ts";
import { edgeName, type Operation, type Port } from "./operation.ts";
import { CONTROL, renamedNodes } from "./renaming.ts";

/** An output of a node of the `GraphDef`, or with the index `CONTROL` the node itself. */
export interface TensorName {
  readonly name: string;
  readonly index: number;
}

export interface GraphImportOptions {
  /** Goes before each name, with a slash. */
  readonly prefix?: string;
  /** For the nodes that name no device. */
  readonly defaultDevice?: string;
  /** Whether a name, or the prefix, that the graph has already gets a number after it. Otherwise it is refused. */
  readonly uniquifiesNames?: boolean;
  readonly uniquifiesPrefix?: boolean;
  /** What the imported nodes read in place of some of their own tensors. */
  readonly inputMap?: readonly (readonly [TensorName, Port])[];
  /** What every imported node waits for. */
  readonly controlDependencies?: readonly Operation[];
  readonly returnOutputs?: readonly TensorName[];
  readonly returnOperations?: readonly string[];
  /** Whether a node may ask to be placed with one that is not in the `GraphDef`. */
  readonly allowsUnknownColocations?: boolean;
  /** As for `EditableGraph.add`. */
  readonly isLenient?: boolean;
}

export interface ImportResults {
  readonly outputs: readonly Port[];
  readonly operations: readonly Operation[];
  /** The keys of `inputMap` that the `GraphDef` does not have. */
  readonly missing: readonly TensorName[];
}

/** The names that an import or a session takes. */
export const NODE_NAME = /^[A-Za-z0-9.][\w.\-/>]*$/;

const keyOf = ({ name, index }: TensorName) => `${name}:${index}`;

function checkVersions({ versions }: GraphDef): void {
  const isReadable =
    (versions?.minConsumer ?? 0) <= VERSIONS.producer && !versions?.badConsumers.includes(VERSIONS.producer);
  ensure(
    isReadable,
    () => `The GraphDef cannot be read as version ${VERSIONS.producer}; export it with TensorFlow 2.19 or older`,
  );
}

/** The name in the graph of each node. */
function newNames(graph: EditableGraph, nodes: readonly NodeDef[], options: GraphImportOptions): Map<string, string> {
  let prefix = options.prefix?.replace(/\/$/, "") ?? "";
  ensure(prefix === "" || NODE_NAME.test(prefix), () => `"${prefix}" cannot be the start of a node's name`);
  if (prefix !== "" && options.uniquifiesPrefix) prefix = graph.unusedName(prefix);
  const names = new Map<string, string>();
  for (const { name } of nodes) {
    ensure(NODE_NAME.test(name), () => `"${name}" cannot be a node's name`);
    ensure(!names.has(name), () => `Two nodes are named ${name}`);
    names.set(name, prefix === "" ? name : `${prefix}/${name}`);
  }
  const taken = new Set(names.values());
  for (const [name, wanted] of names) {
    if (!(prefix === "" ? graph.usesName(wanted) : graph.operation(wanted))) continue;
    ensure(
      options.uniquifiesNames,
      () => `The graph already uses the name ${wanted}; set a prefix, or uniquify the names`,
    );
    const unique = graph.unusedName(wanted, (candidate) => taken.has(candidate));
    taken.add(unique);
    names.set(name, unique);
  }
  return names;
}

/** Adds the nodes and functions of `definition`, or else nothing. */
export function importInto(
  graph: EditableGraph,
  definition: GraphDef,
  options: GraphImportOptions = {},
): ImportResults {
  const { inputMap = [], returnOutputs = [], returnOperations = [], isLenient } = options;
  checkVersions(definition);
  for (const oper of options.controlDependencies ?? []) graph.own(oper);
  for (const [from, to] of inputMap) {
    graph.own(to.oper);
    ensure(
      (from.index === CONTROL) === (to.index === CONTROL),
      () => `${keyOf(from)} maps between a tensor and a control input`,
    );
  }
  const names = newNames(graph, definition.node, options);
  const mappings = new Map(inputMap.map(([from, to]) => [keyOf(from), to]));
  const nodes = renamedNodes(definition, {
    ...options,
    names,
    replacementOf(name, index) {
      const mapped = mappings.get(keyOf({ name, index }));
      return mapped && (index === CONTROL ? mapped.oper.name : edgeName(mapped));
    },
    controlInputs: options.controlDependencies?.map(({ name }) => name),
  });
  let results: ImportResults | undefined;
  const verify = (added: ReadonlyMap<string, Operation>) => {
    const find = (name: string) => added.get(names.get(name) as string);
    const has = ({ name, index }: TensorName) => index >= CONTROL && index < (find(name)?.outputCount ?? CONTROL);
    const outputs = returnOutputs.map((tensor) => {
      const mapped = mappings.get(keyOf(tensor));
      ensure(mapped || has(tensor), () => `The GraphDef has no tensor ${keyOf(tensor)} to return`);
      return mapped ?? { oper: find(tensor.name) as Operation, index: tensor.index };
    });
    for (const name of returnOperations) ensure(find(name), () => `The GraphDef has no node ${name} to return`);
    const missing = inputMap.map(([from]) => from).filter((from) => !has(from));
    results = { outputs, operations: returnOperations.map(find) as Operation[], missing };
  };
  graph.functions.addLibrary(definition.library, () => graph.add(nodes, { isImport: true, isLenient, verify }));
  graph.producer = Math.min(graph.producer, definition.versions?.producer ?? 0);
  return results as ImportResults;
}
