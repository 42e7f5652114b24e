import type { Output } from "../../graph/index.ts";
import { rehearseModel, type WarmUpInputs } from "../../graph/rehearsal.ts";
import { endCall, fromHost, type Operand, scoped, type Tensor, tensor } from "../../runtime/index.ts";
import { ensure } from "../../tensor/index.ts";
import type { SignatureDef, TensorInfo } from "../protobuf/generated/saved_model_pb.ts";
import { tensorFromProto } from "../protobuf/tensors.ts";
import { dtypeFromCode, shapeFromProto } from "../protobuf/types.ts";
import { describeSpecs, findOutput, fitted, isNamed, type OpUsage, opUsage, type Specs } from "../signatures.ts";
import type { OpenModel } from "./opening.ts";

/** One of a model's functions. One with a single input also takes that alone. */
export interface Signature {
  (inputs?: Readonly<Record<string, Operand>> | Operand): Record<string, Tensor>;
  readonly inputs: Specs;
  readonly outputs: Specs;
  readonly ops: OpUsage;
  /** Compiles all that a call with such inputs needs, and changes nothing. By default they are zeros of its own specs. */
  warmUp(inputs?: WarmUpInputs): Promise<void>;
}

/** One dense tensor of a signature. */
interface Port {
  readonly key: string;
  readonly output: Output;
  readonly spec: Specs[string];
}

/** A sparse or ragged tensor is passed as its parts, such as `key/values` and `key/0`. */
function portsOf(key: string, info: TensorInfo, find: (name: string) => Output): Port[] {
  const { name, cooSparse, compositeTensor } = info;
  if (compositeTensor) return compositeTensor.components.flatMap((part, at) => portsOf(`${key}/${at}`, part, find));
  const dtype = dtypeFromCode(info.dtype);
  if (!cooSparse) {
    return [
      { key, output: find(name), spec: { dtype, shape: info.tensorShape ? shapeFromProto(info.tensorShape) : null } },
    ];
  }
  return [
    { key: `${key}/indices`, output: find(cooSparse.indicesTensorName), spec: { dtype: "int64", shape: [-1, -1] } },
    { key: `${key}/values`, output: find(cooSparse.valuesTensorName), spec: { dtype, shape: [-1] } },
    { key: `${key}/dense_shape`, output: find(cooSparse.denseShapeTensorName), spec: { dtype: "int64", shape: [-1] } },
  ];
}

const specsOf = (ports: readonly Port[]): Specs => Object.fromEntries(ports.map(({ key, spec }) => [key, spec]));
const outputsOf = (ports: readonly Port[]) => ports.map(({ output }) => output);

export function createSignature(name: string, definition: SignatureDef, model: OpenModel): Signature {
  const { session, assets } = model;
  const allPorts = (infos: SignatureDef["inputs"]) =>
    Object.keys(infos)
      .sort()
      .flatMap((key) => portsOf(key, infos[key], (tensorName) => findOutput(session.graph, tensorName)));
  const [inputs, outputs] = [allPorts(definition.inputs), allPorts(definition.outputs)];
  const [inputSpecs, fetches] = [specsOf(inputs), outputsOf(outputs)];
  const defaults = new Map(Object.entries(definition.defaults));
  const label = `Signature ${name}`;
  const usage = () => `it takes ${describeSpecs(inputSpecs)}`;

  function feedsFor(given: Readonly<Record<string, Operand>>): (readonly [Output, Tensor])[] {
    for (const key of Object.keys(given)) {
      ensure(Object.hasOwn(inputSpecs, key), () => `${label} has no input ${key}; ${usage()}`);
    }
    return inputs.flatMap(({ key, output, spec }) => {
      const value = Object.hasOwn(given, key) ? given[key] : undefined;
      if (value !== undefined) return [[output, fitted(value, spec, `${label}: the input ${key}`)] as const];
      const fallback = defaults.get(key);
      if (fallback !== undefined) return [[output, fromHost(tensorFromProto(fallback))] as const];
      ensure(output.node.op === "PlaceholderWithDefault", () => `${label} lacks the input ${key}; ${usage()}`);
      return [];
    });
  }

  function call(given: Parameters<Signature>[0] = {}): Record<string, Tensor> {
    ensure(isNamed(given) || inputs.length === 1, () => `${label} needs its inputs by name; ${usage()}`);
    const results = scoped(() => {
      const feeds = feedsFor(isNamed(given) ? given : { [inputs[0].key]: given });
      for (const [output, path] of assets) feeds.push([output, tensor(path, [], "string")]);
      return session.run(feeds, fetches, [], label);
    });
    endCall();
    return Object.fromEntries(outputs.map(({ key }, position) => [key, results[position]]));
  }

  const usedOps = () => opUsage(session.graph, outputsOf(inputs), fetches);
  const warmUp = (given: WarmUpInputs = inputSpecs) => rehearseModel(call, given, Object.keys(usedOps().counts));
  return Object.defineProperties(call, {
    warmUp: { value: warmUp },
    name: { value: name },
    inputs: { value: inputSpecs, enumerable: true },
    outputs: { value: specsOf(outputs), enumerable: true },
    ops: { get: usedOps },
  }) as Signature;
}
