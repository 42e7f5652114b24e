// Writes an ONNX model. The field numbers are those of onnx.proto.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

type Field = (writer: BinaryWriter) => void;
export type Attributes = Record<string, number | number[] | string>;

const integer =
  (id: number, value: number): Field =>
  (writer) =>
    writer.tag(id, WireType.Varint).int64(value);
const float =
  (id: number, value: number): Field =>
  (writer) =>
    writer.tag(id, WireType.Bit32).float(value);
const text =
  (id: number, value: string): Field =>
  (writer) =>
    writer.tag(id, WireType.LengthDelimited).string(value);

function bytes(id: number, { buffer, byteOffset, byteLength }: ArrayBufferView): Field {
  return (writer) => writer.tag(id, WireType.LengthDelimited).bytes(new Uint8Array(buffer, byteOffset, byteLength));
}

function encode(fields: Field[]): Uint8Array {
  const writer = new BinaryWriter();
  for (const write of fields) write(writer);
  return writer.finish();
}

const message = (id: number, ...fields: Field[]): Field => bytes(id, encode(fields));

const Model = { irVersion: 1, graph: 7, opsetImport: 8 };
const Opset = { domain: 1, version: 2 };
const Graph = { node: 1, name: 2, initializer: 5, input: 11, output: 12 };
const Node = { input: 1, output: 2, name: 3, opType: 4, attribute: 5, domain: 7 };
const Attribute = { name: 1, float: 2, integer: 3, text: 4, integers: 8, type: 20 };
const AttributeType = { float: 1, integer: 2, text: 3, integers: 7 };
const Tensor = { dims: 1, dataType: 2, name: 8, rawData: 9 };
const DataType = { float: 1, int64: 7 };
const ValueInfo = { name: 1, type: 2 };
const Type = { tensorType: 1 };
const TensorType = { elementType: 1, shape: 2 };
const Shape = { dim: 1 };
const Dimension = { value: 1 };

function attribute([name, value]: [string, Attributes[string]]): Field {
  const typed = (type: number, ...values: Field[]) =>
    message(Node.attribute, text(Attribute.name, name), ...values, integer(Attribute.type, type));
  if (Array.isArray(value)) {
    return typed(AttributeType.integers, ...value.map((item) => integer(Attribute.integers, item)));
  }
  if (typeof value === "string") return typed(AttributeType.text, text(Attribute.text, value));
  if (Number.isInteger(value)) return typed(AttributeType.integer, integer(Attribute.integer, value));
  return typed(AttributeType.float, float(Attribute.float, value));
}

function valueInfo(id: number, name: string, shape: number[]): Field {
  const dims = shape.map((extent) => message(Shape.dim, integer(Dimension.value, extent)));
  const elementType = integer(TensorType.elementType, DataType.float);
  const tensorType = message(Type.tensorType, elementType, message(TensorType.shape, ...dims));
  return message(id, text(ValueInfo.name, name), message(ValueInfo.type, tensorType));
}

/** A graph under construction. A value is known by its name. */
export class OnnxGraph {
  #fields: Field[] = [];
  #valueCount = 0;

  input(name: string, shape: number[]): string {
    this.#fields.push(valueInfo(Graph.input, name, shape));
    return name;
  }

  constant(values: Float32Array | BigInt64Array, shape: number[]): string {
    const name = `c${this.#valueCount++}`;
    const dims = shape.map((extent) => integer(Tensor.dims, extent));
    const type = integer(Tensor.dataType, values instanceof Float32Array ? DataType.float : DataType.int64);
    this.#fields.push(
      message(Graph.initializer, ...dims, type, text(Tensor.name, name), bytes(Tensor.rawData, values)),
    );
    return name;
  }

  integers(list: number[]): string {
    return this.constant(BigInt64Array.from(list, BigInt), [list.length]);
  }

  /** Adds a node and gives its outputs. `op` may be `domain:Op`. */
  node(op: string, inputs: string[], attributes: Attributes = {}, outputCount = 1): string[] {
    const outputs = Array.from({ length: outputCount }, () => `v${this.#valueCount++}`);
    const [type, domain = ""] = op.split(":").reverse();
    const node = message(
      Graph.node,
      ...inputs.map((name) => text(Node.input, name)),
      ...outputs.map((name) => text(Node.output, name)),
      text(Node.name, `n${outputs[0]}`),
      text(Node.opType, type),
      ...Object.entries(attributes).map(attribute),
      text(Node.domain, domain),
    );
    this.#fields.push(node);
    return outputs;
  }

  toModel(output: string, shape: number[]): Uint8Array {
    const opset = (domain: string, version: number) =>
      message(Model.opsetImport, text(Opset.domain, domain), integer(Opset.version, version));
    return encode([
      integer(Model.irVersion, 9),
      message(Model.graph, ...this.#fields, text(Graph.name, "bench"), valueInfo(Graph.output, output, shape)),
      opset("", 20),
      opset("com.microsoft", 1),
    ]);
  }
}
