import { fromJson, type JsonObject, toBinary } from "@bufbuild/protobuf";
import { GraphDefSchema } from "@eagerflow/core/formats";
import * as tf from "eagerflow";

/** Loads a GraphDef of these nodes, as a user would from a file. */
export async function loadNodes(node: JsonObject[]): ReturnType<typeof tf.loadGraphDef> {
  const graph = fromJson(GraphDefSchema, { node, versions: { producer: 2129 } });
  await tf.io.writeFile("ram://nodes/graph.pb", toBinary(GraphDefSchema, graph));
  return tf.loadGraphDef("ram://nodes/graph.pb");
}
