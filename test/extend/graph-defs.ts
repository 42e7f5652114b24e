import { fromJson, type JsonObject, toBinary } from "@bufbuild/protobuf";
import { GraphDefSchema } from "@eagerflow/core/formats";
import * as tf from "eagerflow";
import { constant, FLOAT, node, placeholder } from "../models/nodes.ts";

const T = { T: FLOAT };
const enter = (name, source, isConstant) =>
  node(name, "Enter", [source], { ...T, frame_name: { s: btoa("f") }, is_constant: { b: isConstant } });

/** In the form of TensorFlow 1: `y` is `x`, doubled until it is 10 or more. */
export const DOUBLING_LOOP = [
  placeholder("x"),
  constant("k", FLOAT, [], [-10]),
  enter("start", "x", false),
  enter("limit", "k", true),
  node("merge", "Merge", ["start", "next"], { ...T, N: { i: "2" } }),
  node("less", "Less", ["merge", "bound"], T),
  node("bound", "Abs", ["limit"], T),
  node("go", "LoopCond", ["less"]),
  node("switch", "Switch", ["merge", "go"], T),
  node("body", "AddV2", ["switch:1", "switch:1"], T),
  node("next", "NextIteration", ["body"], T),
  node("y", "Exit", ["switch"], T),
];

/** Loads a GraphDef of these nodes, as a user would from a file. */
export async function loadNodes(nodes: JsonObject[]): ReturnType<typeof tf.loadGraphDef> {
  const graph = fromJson(GraphDefSchema, { node: nodes, versions: { producer: 2129 } });
  await tf.io.writeFile("ram://nodes/graph.pb", toBinary(GraphDefSchema, graph));
  return tf.loadGraphDef("ram://nodes/graph.pb");
}
