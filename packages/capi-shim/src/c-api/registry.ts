// The ops and kernels that the process has.
import { ApiDefMap, describeKernels, type KernelRegistration } from "@eagerflow/core/extend";
import {
  ApiDefSchema,
  allOpDefs,
  attrToProto,
  KernelListSchema,
  OpListSchema,
  opDefName,
} from "@eagerflow/core/formats";
import { type Bytes, readString, readText } from "../convention/arguments.ts";
import { deleter, reporting } from "../convention/functions.ts";
import { live, Opaque } from "../convention/misuse.ts";
import { bufferOf, readMessage, type TF_Buffer } from "../objects/buffer.ts";

/** A serialised `OpList` of every op. */
export const TF_GetAllOpList = (): TF_Buffer => bufferOf(OpListSchema, { op: allOpDefs() });

function kernelList(kernels: readonly KernelRegistration[]): TF_Buffer {
  const kernel = kernels.map(({ op, deviceType, types, label, priority, hostMemory }) => {
    const constraint = Object.entries(types).map(([name, dtypes]) => {
      return { name: opDefName(op, name), allowedValues: attrToProto(dtypes, { kind: "type", isList: true }) };
    });
    return { op, deviceType, constraint, label, priority, hostMemoryArg: [...hostMemory] };
  });
  return bufferOf(KernelListSchema, { kernel });
}

/** A serialised `KernelList`. A built-in op has one kernel for each type of device, which takes all its dtypes. */
export const TF_GetAllRegisteredKernels = reporting("TF_GetAllRegisteredKernels", null, () =>
  kernelList(describeKernels()),
);

/** A serialised `KernelList`, which is empty for an op that does not exist. */
export const TF_GetRegisteredKernelsForOp = reporting("TF_GetRegisteredKernelsForOp", null, (name: string) =>
  kernelList(describeKernels(readString(name))),
);

/** The `ApiDef` of each of some ops. */
class TF_ApiDefMap extends Opaque {
  static readonly kind = "TF_ApiDefMap";
  readonly kind = TF_ApiDefMap.kind;
  /** @internal */
  readonly definitions: ApiDefMap;

  /** @internal */
  constructor(definitions: ApiDefMap) {
    super();
    this.definitions = definitions;
  }
}

export type { TF_ApiDefMap };

/** Starts from what a serialised `OpList` says. */
export const TF_NewApiDefMap = reporting(
  "TF_NewApiDefMap",
  null,
  (op_list_buffer: TF_Buffer) => new TF_ApiDefMap(new ApiDefMap(readMessage(op_list_buffer, OpListSchema).op)),
);

/** Ignores null. */
export const TF_DeleteApiDefMap = deleter("TF_DeleteApiDefMap", TF_ApiDefMap);

/** Applies the overrides in the text of an `ApiDefs`. After a `TF_ApiDefMapGet` it is `TF_FAILED_PRECONDITION`. */
export const TF_ApiDefMapPut = reporting(
  "TF_ApiDefMapPut",
  undefined,
  (api_def_map: TF_ApiDefMap, text: Bytes, text_len: number) =>
    live(TF_ApiDefMap, api_def_map).definitions.put(readText(text, text_len)),
);

/** A serialised `ApiDef`; or null, with no failure, for an op that the map lacks. */
export const TF_ApiDefMapGet = reporting(
  "TF_ApiDefMapGet",
  null,
  (api_def_map: TF_ApiDefMap, name: Bytes, name_len: number) => {
    const definition = live(TF_ApiDefMap, api_def_map).definitions.get(readText(name, name_len));
    return definition === undefined ? null : bufferOf(ApiDefSchema, definition);
  },
);
