// tensorflow/c/experimental/saved_model/public: signature_def_function_metadata.h, signature_def_param.h,
// signature_def_param_list.h and tensor_spec.h. All that they give is borrowed from the model.
import { dtypeToCode } from "@eagerflow/core/formats";
import type { TF_DataType } from "../constants.ts";
import { checkIndex } from "../convention/arguments.ts";
import { plain } from "../convention/functions.ts";
import {
  livePart,
  TF_Shape,
  TF_SignatureDefFunctionMetadata,
  TF_SignatureDefParam,
  TF_SignatureDefParamList,
  TF_TensorSpec,
} from "../objects/saved-model.ts";

function listGetter(name: string, side: "inputs" | "outputs") {
  return plain(name, (metadata: TF_SignatureDefFunctionMetadata) => {
    const { model, contents } = livePart(TF_SignatureDefFunctionMetadata, metadata);
    const specs = contents[side];
    return model.lend(TF_SignatureDefParamList, specs, () =>
      Object.entries(specs).map(([key, spec]) => ({ name: key, ...spec })),
    );
  });
}

/** The signature's inputs, in the order of their names. */
export const TF_SignatureDefFunctionMetadataArgs = listGetter("TF_SignatureDefFunctionMetadataArgs", "inputs");
/** The signature's outputs, in the order of their names. */
export const TF_SignatureDefFunctionMetadataReturns = listGetter("TF_SignatureDefFunctionMetadataReturns", "outputs");

/** Its length. */
export const TF_SignatureDefParamListSize = plain(
  "TF_SignatureDefParamListSize",
  (list: TF_SignatureDefParamList) => livePart(TF_SignatureDefParamList, list).contents.length,
);

/** One of its parameters. */
export const TF_SignatureDefParamListGet = plain(
  "TF_SignatureDefParamListGet",
  (list: TF_SignatureDefParamList, i: number) => {
    const { model, contents } = livePart(TF_SignatureDefParamList, list);
    const parameter = contents[checkIndex(i, contents.length)];
    return model.lend(TF_SignatureDefParam, parameter, () => parameter);
  },
);

/** Its key in the signature. */
export const TF_SignatureDefParamName = plain(
  "TF_SignatureDefParamName",
  (param: TF_SignatureDefParam) => livePart(TF_SignatureDefParam, param).contents.name,
);

/** Its dtype and shape. */
export const TF_SignatureDefParamTensorSpec = plain("TF_SignatureDefParamTensorSpec", (param: TF_SignatureDefParam) =>
  livePart(TF_SignatureDefParam, param).model.lend(TF_TensorSpec, param, () => param.contents),
);

/** The dtype. */
export const TF_TensorSpecDataType = plain(
  "TF_TensorSpecDataType",
  (spec: TF_TensorSpec): TF_DataType => dtypeToCode(livePart(TF_TensorSpec, spec).contents.dtype),
);

/** The shape, which need not be deleted. */
export const TF_TensorSpecShape = plain(
  "TF_TensorSpecShape",
  (spec: TF_TensorSpec) => new TF_Shape(livePart(TF_TensorSpec, spec).contents.shape),
);
