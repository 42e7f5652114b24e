// A build plugin that gives ops/index.ts only the signatures of the ops in ops/on-demand.ts, read from the real table.
import { join } from "node:path";
import { type Attr, allOps, type OpDefinition } from "@eagerflow/core/table";
import * as tensor from "@eagerflow/core/tensor";
import { normalizePath, type Plugin } from "vite";
import * as onDemand from "../packages/core/src/ops/on-demand.ts";
import { root } from "./hosts/programs.ts";

const OPS = normalizePath(join(root, "packages/core/src/ops"));
const STAND_IN = `${OPS}/on-demand-signatures.js`;

/** Source text for plain data. Unlike JSON, it keeps infinities and big integers. */
function print(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(print)}]`;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new Error(`A signature cannot hold ${value}`);
  return printFields(Object.entries(value).map(([key, item]) => [key, print(item)]));
}

function printFields(fields: string[][]): string {
  return `{${fields.map(([key, text]) => `${JSON.stringify(key)}: ${text}`)}}`;
}

function printAllowed(allowed: Attr["allowed"]): string {
  const text = print(allowed);
  const group = Object.entries(tensor).find(([, members]) => Array.isArray(members) && print(members) === text);
  return group === undefined ? text : `tensor.${group[0]}`;
}

/** The call of `attr` that makes this declaration. */
function printAttr({ kind, isList, allowed, default: fallback, minimum }: Attr): string {
  const hasChoices = !isList && (kind === "type" || allowed !== undefined);
  const maker = hasChoices && kind === "string" ? "choice" : `${kind}${isList ? "s" : ""}`;
  const args = hasChoices ? [printAllowed(allowed), print(fallback)] : [print(fallback), print(minimum)];
  while (args.at(-1) === "undefined") args.pop();
  const call = `attr.${maker}(${args})`;
  return isList && allowed !== undefined ? `{...${call}, allowed: ${printAllowed(allowed)}}` : call;
}

/** The entry's data. Without `saves`, a tape keeps everything. */
function printSignature({ entry }: OpDefinition): string {
  const { attrs, saves: _, ...rest } = entry;
  const data = Object.entries(rest).filter(([, value]) => value !== undefined && typeof value !== "function");
  const fields = data.map(([key, value]) => [key, print(value)]);
  if (attrs) fields.push(["attrs", printFields(Object.entries(attrs).map(([name, each]) => [name, printAttr(each)]))]);
  return printFields(fields);
}

function printStandIn(): string {
  const exported = new Set<unknown>(Object.values(onDemand));
  // In the order of definition, like ops are neighbours, and compress well.
  const ops = allOps().filter((definition) => exported.has(definition));
  const signatures = printFields(ops.map((definition) => [definition.name, printSignature(definition)]));
  return [
    'import { attr, declareOps, findOp } from "../table/index.ts";',
    'import * as tensor from "../tensor/index.ts";',
    `declareOps(() => import("./on-demand.ts"), ${signatures});`,
    ...ops.map(({ name }) => `export const ${name} = /* @__PURE__ */ findOp("${name}");`),
  ].join("\n");
}

export function onDemandOps(): Plugin {
  return {
    name: "on-demand-ops",
    enforce: "pre",
    resolveId: (source, importer) => (source === "./on-demand.ts" && importer === `${OPS}/index.ts` ? STAND_IN : null),
    load: (id) => (id === STAND_IN ? printStandIn() : null),
  };
}
