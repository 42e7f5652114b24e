// JavaScript functions become a SavedModel: a call for each signature, over the variables and constants that they
// capture, with a saver. It has no Python objects, as an Estimator's export has none, and every loader accepts that.
import { create, toBinary } from "@bufbuild/protobuf";
import {
  type Closure,
  Graph,
  type GraphNode,
  type Output,
  type TensorSpec,
  trace,
  typeOfSpec,
} from "../../graph/index.ts";
import { Session } from "../../graph/session/index.ts";
import { type Uri, unrestricted } from "../../io/index.ts";
import { DenseTable, StaticTable, Table } from "../../ops/serving/table-state.ts";
import { Owner, type Resource, Tensor, type TensorType, VariableState, variableOf } from "../../runtime/index.ts";
import { type DType, ensure, type HostTensor, hostTensor, StatusError, textToByteString } from "../../tensor/index.ts";
import { Exporter } from "../graph-def/export.ts";
import { MetaGraphDefSchema, VariableDefSchema } from "../protobuf/generated/saved_model_pb.ts";
import { dtypeToCode, shapeToProto } from "../protobuf/types.ts";
import { isNamed } from "../signatures.ts";
import { INIT_SIGNATURE } from "./meta-graph.ts";
import { writeSavedModel } from "./writing.ts";

export interface SignatureSource {
  /** Takes and gives tensors by name. */
  fn(inputs: Record<string, Tensor>): Record<string, Tensor>;
  readonly inputs: Readonly<Record<string, TensorSpec>>;
}

export interface SaveOptions {
  /** TensorFlow Serving calls the one named `serving_default`, unless it is told another. */
  readonly signatures: Readonly<Record<string, SignatureSource>>;
  /** By default `["serve"]`. */
  readonly tags?: readonly string[];
}

interface TracedSignature extends Closure {
  readonly name: string;
  readonly inputs: readonly (readonly [string, TensorType])[];
  readonly outputNames: readonly string[];
}

interface SavedVariable {
  readonly node: GraphNode;
  readonly handle: Tensor;
  readonly read: GraphNode;
}

const CHECKPOINT_V2 = 2;

function traceSignature(name: string, source: SignatureSource): TracedSignature {
  ensure(typeof source?.fn === "function" && isNamed(source.inputs), () => {
    return `Signature ${name} must be { fn, inputs: { name: { shape, dtype } } }`;
  });
  const inputs = Object.entries(source.inputs).map(([key, spec]) => [key, typeOfSpec(spec ?? {})] as const);
  let outputNames: string[] = [];
  const specifications = inputs.map(([, type]) => ({ type }));
  const closure = trace(`signature_${name}`, specifications, (...symbols) => {
    const results = source.fn(Object.fromEntries(inputs.map(([key], position) => [key, symbols[position]])));
    const outputs = isNamed(results) ? Object.values(results) : [];
    ensure(outputs.length > 0 && outputs.every((output) => output instanceof Tensor), () => {
      return `The fn of signature ${name} must return tensors by name, as in { scores }`;
    });
    outputNames = Object.keys(results);
    return outputs;
  });
  return { ...closure, name, inputs, outputNames };
}

/** A name that TensorFlow allows a node. */
function nodeName(name: string): string {
  return name.replace(/[^\w./-]/g, "_").replace(/^(?![A-Za-z0-9.])/, "v");
}

function infoOf({ name }: Output, { dtype, shape }: TensorType) {
  return { name, dtype: dtypeToCode(dtype), tensorShape: shapeToProto(shape) };
}

class ModelBuilder {
  readonly graph = new Graph();
  readonly variables: SavedVariable[] = [];
  readonly initializers: GraphNode[] = [];
  readonly #captured = new Map<Resource | number, Output>();

  #constant(name: string, value: HostTensor): Output {
    return this.graph.add({ op: "Const", name, attrs: { dtype: value.dtype, value } }).output();
  }

  #placeholder(name: string, { dtype, shape }: Pick<TensorType, "dtype" | "shape">): Output {
    return this.graph.add({ op: "Placeholder", name: nodeName(name), attrs: { dtype, shape } }).output();
  }

  async #variable(handle: Tensor, state: VariableState): Promise<Output> {
    using current = state.current().share(Owner.internal);
    const { dtype, shape } = await current.ready();
    const name = this.graph.uniqueName(nodeName(variableOf(handle)?.name ?? state.name));
    const node = this.graph.add({ op: "VarHandleOp", name, attrs: { dtype, shape, shared_name: name } });
    const inputs = [node.output()];
    const read = this.graph.add({ op: "ReadVariableOp", name: `${name}/Read`, inputs, attrs: { dtype } });
    this.variables.push({ node, handle, read });
    return node.output();
  }

  /** The init op fills it with what it holds now. */
  #table(table: Table): Output {
    const { keyType, valueType, valueShape } = table.layout;
    const mutableOp = valueShape.length > 0 ? "MutableHashTableOfTensorsV2" : "MutableHashTableV2";
    // In Python, the tables of every model in the process share one space of names.
    const name = `table_${crypto.getRandomValues(new BigUint64Array(1))[0].toString(16)}`;
    const attrs = { key_dtype: keyType, value_dtype: valueType, value_shape: valueShape, shared_name: name };
    const handle = this.graph.add({ op: table instanceof StaticTable ? "HashTableV2" : mutableOp, attrs }).output();
    const inputs = [handle, ...table.export().map((contents) => this.#constant("Const", contents))];
    this.initializers.push(
      this.graph.add({ op: "LookupTableImportV2", inputs, attrs: { Tin: keyType, Tout: valueType } }),
    );
    return handle;
  }

  async #capture(captured: Tensor): Promise<Output> {
    const { resource } = (await captured.ready()).value.forward?.value ?? captured.value;
    const key = resource ?? captured.id;
    if (this.#captured.has(key)) return this.#captured.get(key) as Output;
    let output: Output;
    if (resource === undefined) output = this.#constant("Const", await captured.read());
    else if (resource instanceof VariableState) output = await this.#variable(captured, resource);
    else if (resource instanceof Table && !(resource instanceof DenseTable)) output = this.#table(resource);
    else
      throw new StatusError("UNIMPLEMENTED", "A saved signature can capture only tensors, variables and hash tables");
    this.#captured.set(key, output);
    return output;
  }

  /** Adds the call, and gives the fields of its SignatureDef. */
  async addSignature({ name, definition, captures, inputs, outputNames }: TracedSignature) {
    const feeds = inputs.map(([key, type]) => this.#placeholder(`${name}_${key}`, type));
    const operands = [...feeds];
    for (const captured of captures) operands.push(await this.#capture(captured));
    const dtypesOf = (outputs: readonly Output[]) => outputs.map(({ dtype }) => dtype);
    const attrs = { Tin: dtypesOf(operands), Tout: dtypesOf(definition.outputs), f: definition.reference };
    const call = this.graph.add({ op: "StatefulPartitionedCall", inputs: operands, attrs });
    return {
      methodName: "tensorflow/serving/predict",
      inputs: Object.fromEntries(inputs.map(([key, type], position) => [key, infoOf(feeds[position], type)])),
      outputs: Object.fromEntries(
        outputNames.map((key, position) => [key, infoOf(call.output(position), definition.outputs[position].type)]),
      ),
    };
  }

  /** Adds the ops that save and restore the variables, and gives the fields of a MetaGraphDef that describe them. */
  addSaver() {
    const { graph, variables } = this;
    if (variables.length === 0) return {};
    const strings = (name: string, items: string[]) =>
      this.#constant(name, hostTensor("string", [items.length], items.map(textToByteString)));
    const prefix = this.#placeholder("saver_filename", { dtype: "string", shape: [] });
    const names = variables.map(({ node }) => node.name);
    const common = [prefix, strings("saver_names", names), strings("saver_slices", Array(names.length).fill(""))];
    const attrs = { dtypes: variables.map(({ node }) => node.attrs.dtype as DType) };
    const save = graph.add({ op: "SaveV2", inputs: [...common, ...variables.map(({ read }) => read.output())], attrs });
    const saved = graph.add({ op: "Identity", inputs: [prefix], controlInputs: [save], attrs: { T: "string" } });
    const restore = graph.add({ op: "RestoreV2", inputs: common, attrs });
    const assignments = variables.map(({ node }, position) => {
      const inputs = [node.output(), restore.output(position)];
      return graph.add({
        op: "AssignVariableOp",
        name: `${node.name}/Assign`,
        inputs,
        attrs: { dtype: node.attrs.dtype },
      });
    });
    const restored = graph.add({ op: "NoOp", name: "restore_all", controlInputs: assignments });
    const definitions = variables.map(({ node, handle, read }, position) =>
      create(VariableDefSchema, {
        variableName: node.output().name,
        initializerName: assignments[position].name,
        snapshotName: read.output().name,
        isResource: true,
        trainable: variableOf(handle)?.trainable ?? false,
      }),
    );
    const collection = (items: typeof definitions) => ({
      bytesList: { value: items.map((item) => toBinary(VariableDefSchema, item)) },
    });
    return {
      saverDef: {
        filenameTensorName: prefix.name,
        saveTensorName: saved.output().name,
        restoreOpName: restored.name,
        version: CHECKPOINT_V2,
      },
      collectionDef: {
        variables: collection(definitions),
        trainable_variables: collection(definitions.filter(({ trainable }) => trainable)),
      },
    };
  }
}

export async function saveSavedModel(uri: Uri, options: SaveOptions): Promise<void> {
  const { signatures, tags = ["serve"] } = options ?? {};
  ensure(isNamed(signatures) && Object.keys(signatures).length > 0 && Array.isArray(tags), () => {
    return "saveSavedModel takes { signatures: { serving_default: { fn, inputs } } }, and perhaps a list of tags";
  });
  const traced: TracedSignature[] = [];
  const builder = new ModelBuilder();
  const session = new Session(builder.graph);
  try {
    for (const [name, source] of Object.entries(signatures)) traced.push(traceSignature(name, source));
    const signatureDefs = [];
    for (const signature of traced) signatureDefs.push([signature.name, await builder.addSignature(signature)]);
    if (builder.initializers.length > 0) {
      const { name } = builder.graph.add({ op: "NoOp", name: "init", controlInputs: builder.initializers });
      signatureDefs.push([INIT_SIGNATURE, { outputs: { [INIT_SIGNATURE]: { name } } }]);
    }
    const metaGraph = create(MetaGraphDefSchema, {
      ...builder.addSaver(),
      metaInfoDef: { tags: [...tags], tensorflowVersion: "2.19.1", strippedDefaultAttrs: true },
      signatureDef: Object.fromEntries(signatureDefs),
      graphDef: new Exporter({ isPortable: true }).graphDef(builder.graph.nodes),
    });
    for (const { node, handle } of builder.variables) session.bind(node, handle);
    await writeSavedModel(uri, { metaGraph, session, assets: [], sandbox: unrestricted() });
  } finally {
    session.dispose();
    for (const { definition, captures } of traced) {
      definition.graph.dispose();
      for (const captured of captures) captured.dispose();
    }
  }
}
