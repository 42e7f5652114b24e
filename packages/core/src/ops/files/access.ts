// What every op that touches files shares.
import type { Sandbox } from "../../io/index.ts";
import { ambient, Owner, type Resource, resourceHandle, type Tensor, tensorType } from "../../runtime/index.ts";
import { runSteps } from "../../runtime/waiting.ts";
import { byteStringToText, type DType } from "../../tensor/index.ts";
import { attr } from "../define.ts";
import { withFiles } from "./chunk.ts";

/** A loader sets this to its `Sandbox.id` on every node whose op declares it. TensorFlow's signatures do not have it. */
export const SANDBOXED = { _sandbox: attr.int(0) };

/** The only way for an op to reach files. */
export async function openSandbox(id: number): Promise<Sandbox> {
  return withFiles(({ sandboxOf }) => sandboxOf(id));
}

/** One sandbox's files, which ops take turns at as they do at a variable. */
class Files implements Resource {
  readonly sandbox: number;

  constructor(sandbox: number) {
    this.sandbox = sandbox;
  }

  release(): void {}
}

/**
 * The pending outputs of `work`, which starts after the sandbox's earlier file ops. Its inputs may be pending too, and
 * its results are taken over.
 */
export function accessFiles(
  name: string,
  sandboxId: number,
  inputs: readonly Tensor[],
  dtypes: readonly DType[],
  work: (sandbox: Sandbox, inputs: Tensor[]) => Promise<Tensor[]>,
): Tensor[] {
  const isOurs = (resource: Resource) => resource instanceof Files && resource.sandbox === sandboxId;
  const files = [...ambient.claims.keys()].find(isOurs) ?? new Files(sandboxId);
  const turn = ambient.claims.get(files);
  using handle = resourceHandle(files, Owner.internal);
  const types = dtypes.map((dtype) => tensorType(dtype, null));
  return runSteps(name, types, [handle, ...inputs], function* ([, ...held]) {
    let results: Tensor[] = [];
    yield Promise.all([openSandbox(sandboxId), turn]).then(async ([sandbox]) => {
      results = await work(sandbox, held);
    });
    return results.map((result) => {
      using given = result;
      return given.share();
    });
  });
}

export async function urisOf(tensor: Tensor): Promise<string[]> {
  return ((await tensor.read()).data as string[]).map(byteStringToText);
}
