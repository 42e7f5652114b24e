// Graph optimisers and TensorFlow.js's converter leave fused ops in files. They are taken apart here: the compiler
// fuses them again, and the parts have gradients.
import { create } from "@bufbuild/protobuf";
import { attrFromProto } from "../protobuf/attrs.ts";
import { type NodeDef, NodeDefSchema } from "../protobuf/generated/graph_pb.ts";

const PRODUCTS = new Map([
  ["_FusedConv2D", "Conv2D"],
  ["_FusedConv3D", "Conv3D"],
  ["_FusedMatMul", "MatMul"],
  ["_FusedDepthwiseConv2dNative", "DepthwiseConv2dNative"],
  ["FusedDepthwiseConv2dNative", "DepthwiseConv2dNative"],
]);

/** The ops that can follow a product, with the number of further inputs that each takes. */
const FOLLOWERS = new Map([
  ...["Relu", "Relu6", "Elu", "LeakyRelu", "Sigmoid", "Tanh"].map((op) => [op, 0] as const),
  ...["BiasAdd", "Add", "Prelu"].map((op) => [op, 1] as const),
]);

/** Plain nodes that do what `node` does. The last has its name. One that is not understood is left as it is. */
export function unfused(node: NodeDef): NodeDef[] {
  const { name, op, device, attr } = node;
  const product = PRODUCTS.get(op);
  if (product === undefined && op !== "Prelu") return [node];
  const listed = attr.fused_ops?.value.case === "list" ? (attrFromProto(attr.fused_ops) as string[]) : [];
  const followers = product === undefined ? ["Prelu"] : listed;
  if (!followers.every((follower) => FOLLOWERS.has(follower))) return [node];

  const operands = node.input.filter((edge) => !edge.startsWith("^"));
  const controls = node.input.filter((edge) => edge.startsWith("^"));
  const parts: NodeDef[] = [];
  const add = (partOp: string, inputs: string[], attrs: Partial<NodeDef["attr"]> = {}) => {
    const given = Object.entries({ T: attr.T, ...attrs }).filter(([, value]) => value !== undefined);
    const part = { name: `${name}/unfused_${parts.length}`, op: partOp, device, input: [...inputs, ...controls] };
    parts.push(create(NodeDefSchema, { ...part, attr: Object.fromEntries(given) as NodeDef["attr"] }));
    return part.name;
  };
  let value = product === undefined ? operands.splice(0, 1).join() : add(product, operands.splice(0, 2), attr);
  for (const follower of followers) {
    const others = operands.splice(0, FOLLOWERS.get(follower));
    if (follower === "Prelu") {
      const below = add("Mul", [add("Relu", [add("Neg", [value])]), ...others]);
      value = add("Sub", [add("Relu", [value]), below]);
    } else {
      const format = follower === "BiasAdd" && product !== "Conv3D" ? attr.data_format : undefined;
      value = add(follower, [value, ...others], { data_format: format, alpha: attr.leakyrelu_alpha });
    }
  }
  parts[parts.length - 1].name = name;
  return parts;
}
