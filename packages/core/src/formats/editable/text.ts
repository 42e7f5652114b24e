// Graphs and functions for people to read.
import { toText } from "@bufbuild/protobuf/txtpb";
import { AttrValueSchema } from "../protobuf/generated/attr_value_pb.ts";
import { type FunctionDef, GraphDefSchema, type NodeDef } from "../protobuf/generated/graph_pb.ts";
import type { OpDef_ArgDef } from "../protobuf/generated/op_def_pb.ts";
import { DataType } from "../protobuf/generated/tensor_pb.ts";
import type { EditableGraph } from "./graph.ts";

/** Its `GraphDef`, in protobuf's text format. */
export function formatGraph(graph: EditableGraph): string {
  return toText(GraphDefSchema, graph.toGraphDef());
}

const typeName = (code: number) => DataType[code]?.slice("DT_".length).toLowerCase();

function formatArguments(list: readonly OpDef_ArgDef[] = []): string {
  return list
    .map(({ name, type, typeAttr, typeListAttr }) => `${name}:${typeAttr || typeListAttr || typeName(type)}`)
    .join(", ");
}

function formatAttr([name, attr]: [string, NodeDef["attr"][string]]): string {
  const { value } = attr;
  if (value.case === "type") return `${name}=${typeName(value.value)}`;
  if (value.case === "placeholder") return `${name}=$${value.value}`;
  return `${name}=${toText(AttrValueSchema, attr)
    .replace(/^\w+:? /, "")
    .replace(/\s+/g, " ")
    .trim()}`;
}

function formatNode({ name, op, attr, input }: NodeDef): string {
  const attrs = Object.entries(attr).map(formatAttr).sort().join(", ");
  const data = input.filter((edge) => !edge.startsWith("^"));
  const controls = input.slice(data.length).map((edge) => edge.slice(1));
  return `${name} = ${op}${attrs && `[${attrs}]`}(${data.join(", ")})${controls.length > 0 ? ` @ ${controls.join(", ")}` : ""}`;
}

/** Its signature, and a line for each node and each result. */
export function formatFunction({ signature, nodeDef, ret, controlRet }: FunctionDef): string {
  const lines = [
    ...nodeDef.map(formatNode),
    ...Object.entries(controlRet).map(([name, node]) => `@return ${name} = ${node}`),
    ...Object.entries(ret).map(([name, edge]) => `return ${name} = ${edge}`),
  ];
  const heading = `${signature?.name}(${formatArguments(signature?.inputArg)}) -> (${formatArguments(signature?.outputArg)})`;
  return `\n${heading} {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}
