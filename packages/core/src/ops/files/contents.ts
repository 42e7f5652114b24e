import { currentContext, fromHost, Owner } from "../../runtime/index.ts";
import { bytesToByteString, hostTensor, withRank } from "../../tensor/index.ts";
import { defineOp } from "../define.ts";
import { accessFiles, SANDBOXED, urisOf } from "./access.ts";

export const ReadFile = defineOp("ReadFile", {
  inputs: { filename: "string" },
  outputs: { contents: "string" },
  attrs: SANDBOXED,
  isStateful: true,
  shape: ({ filename }) => withRank(filename.shape, 0, "filename"),
  run({ filename }, { _sandbox }) {
    const { cpu } = currentContext();
    return accessFiles("ReadFile", _sandbox, [filename], ["string"], async (sandbox, [name]) => {
      const contents = bytesToByteString(await sandbox.readFile((await urisOf(name))[0]));
      return [fromHost(hostTensor("string", [], [contents]), cpu, false, Owner.internal)];
    })[0];
  },
  gradient: null,
});
