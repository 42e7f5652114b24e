// Puts the on-demand ops back to how a browser first finds them.
import type { OpDefinition } from "@eagerflow/core/table";
import * as listOps from "../../packages/core/src/graph/ops/on-demand.ts";
import * as rareOps from "../../packages/core/src/ops/on-demand.ts";
import { signatureOf } from "../../scripts/print-signatures.ts";

const definitions = Object.values({ ...listOps, ...rareOps }) as OpDefinition[];
const entries = definitions.map(({ entry }) => entry);
const signatures = definitions.map(signatureOf);

export const ON_DEMAND_OPS: ReadonlySet<string> = new Set(definitions.map(({ name }) => name));

/** Leaves them only their signatures, until a task after the first of them is used or the result is called. */
export function unloadOps(): () => Promise<void> {
  let loading: Promise<void> | undefined;
  const load = () => {
    loading ??= new Promise((resolve) => setTimeout(resolve)).then(() => {
      for (const [at, definition] of definitions.entries()) Object.assign(definition, { entry: entries[at] });
    });
    return loading;
  };
  for (const [at, definition] of definitions.entries())
    Object.assign(definition, { entry: { ...signatures[at], load } });
  return load;
}
