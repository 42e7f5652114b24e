// The ops that read and write protobuf messages. Nothing else is exported here.
export * from "./examples.ts";
export * from "./serialized-tensors.ts";
