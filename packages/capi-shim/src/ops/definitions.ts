import { create } from "@bufbuild/protobuf";
import { OpDeprecationSchema } from "@eagerflow/core/formats";
import { readBool, readFunction, readInteger, readString, type TF_Bool } from "../convention/arguments.ts";
import { deleter, plain, reporting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { TF_OpDefinitionBuilder, type TF_ShapeInferenceContext } from "../objects/op-definition.ts";
import type { TF_Status } from "../objects/status.ts";

/** Starts the definition of an op, whose name is in CamelCase. */
export const TF_NewOpDefinitionBuilder = plain(
  "TF_NewOpDefinitionBuilder",
  (op_name: string) => new TF_OpDefinitionBuilder(readString(op_name)),
);

/** Only for a builder that has not been registered. */
export const TF_DeleteOpDefinitionBuilder = deleter("TF_DeleteOpDefinitionBuilder", TF_OpDefinitionBuilder);

/** Adds the op to the process, and deletes the builder. A bad spec or a name that is taken is reported here. */
export const TF_RegisterOpDefinition = reporting(
  "TF_RegisterOpDefinition",
  undefined,
  (builder: TF_OpDefinitionBuilder) => {
    live(TF_OpDefinitionBuilder, builder).isDeleted = true;
    builder.register();
  },
);

function specAdder(name: string, part: "inputs" | "outputs" | "attrs") {
  return plain(name, (builder: TF_OpDefinitionBuilder, spec: string): void => {
    live(TF_OpDefinitionBuilder, builder).specs[part].push(readString(spec));
  });
}

/** Takes a spec such as `"T: {float, int32}"` or `"sizes: list(int) >= 1 = [2, 3]"`. */
export const TF_OpDefinitionBuilderAddAttr = specAdder("TF_OpDefinitionBuilderAddAttr", "attrs");

/** Takes a spec such as `"x: T"`, `"parts: N * float"` or `"v: Ref(int32)"`. */
export const TF_OpDefinitionBuilderAddInput = specAdder("TF_OpDefinitionBuilderAddInput", "inputs");

/** Takes a spec like an input's. */
export const TF_OpDefinitionBuilderAddOutput = specAdder("TF_OpDefinitionBuilderAddOutput", "outputs");

function flagSetter(name: string, flag: "isCommutative" | "isAggregate" | "isStateful" | "allowsUninitializedInput") {
  return plain(name, (builder: TF_OpDefinitionBuilder, value: TF_Bool): void => {
    readBool(value);
    live(TF_OpDefinitionBuilder, builder).opDef[flag] = true;
  });
}

/** As in libtensorflow, it sets the flag whatever the value. */
export const TF_OpDefinitionBuilderSetIsCommutative = flagSetter(
  "TF_OpDefinitionBuilderSetIsCommutative",
  "isCommutative",
);

/** As in libtensorflow, it sets the flag whatever the value. */
export const TF_OpDefinitionBuilderSetIsAggregate = flagSetter("TF_OpDefinitionBuilderSetIsAggregate", "isAggregate");

/** As in libtensorflow, it sets the flag whatever the value. */
export const TF_OpDefinitionBuilderSetIsStateful = flagSetter("TF_OpDefinitionBuilderSetIsStateful", "isStateful");

/** Lets a reference input be a variable with no value. As in libtensorflow, it sets the flag whatever the value. */
export const TF_OpDefinitionBuilderSetAllowsUninitializedInput = flagSetter(
  "TF_OpDefinitionBuilderSetAllowsUninitializedInput",
  "allowsUninitializedInput",
);

/** Graphs of this version of GraphDef, or a later one, refuse the op. */
export const TF_OpDefinitionBuilderDeprecated = plain(
  "TF_OpDefinitionBuilderDeprecated",
  (builder: TF_OpDefinitionBuilder, version: number, explanation: string): void => {
    const deprecation = { version: readInteger(version), explanation: readString(explanation) };
    live(TF_OpDefinitionBuilder, builder).opDef.deprecation = create(OpDeprecationSchema, deprecation);
  },
);

/** Graphs and `TFE_InferShapes` call the function; eager calls do not. An output that it leaves alone is unknown. */
export const TF_OpDefinitionBuilderSetShapeInferenceFunction = plain(
  "TF_OpDefinitionBuilderSetShapeInferenceFunction",
  (
    builder: TF_OpDefinitionBuilder,
    shape_inference_func: (ctx: TF_ShapeInferenceContext, status: TF_Status) => void,
  ): void => {
    live(TF_OpDefinitionBuilder, builder).shapeFunction = readFunction(shape_inference_func);
  },
);
