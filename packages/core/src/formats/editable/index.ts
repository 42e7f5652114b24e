// Graphs as TensorFlow 1 and the C API have them: built node by node, edited, and run by name. With them come
// the C API's ways into checkpoints and SavedModels. The main entry never imports this.

export { CheckpointListing } from "../checkpoint/listing.ts";
export { MetaGraphDefSchema } from "../protobuf/generated/saved_model_pb.ts";
export { type Callable, type CallableSignature, ModelCallables } from "../saved-model/callables.ts";
export { evaluateConstant } from "./constants.ts";
export { ContextFunctions } from "./context-functions.ts";
export { OperationBuilder } from "./description.ts";
export { addGradients } from "./gradients.ts";
export { EditableGraph } from "./graph.ts";
export { type GraphImportOptions, type ImportResults, importInto, type TensorName } from "./importing.ts";
export { functionName } from "./library.ts";
export { LoopBuilder } from "./loops.ts";
export { edgeName, Operation, outputAt, type Port } from "./operation.ts";
export { CONTROL } from "./renaming.ts";
export { GraphSession, type RunRequest, sessionGraphs } from "./session.ts";
export { formatFunction, formatGraph } from "./text.ts";
export { type FunctionOutline, graphToFunction } from "./to-function.ts";
