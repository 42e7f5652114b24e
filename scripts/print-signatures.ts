// Prints ops' signatures as source text, which names `attr` and the namespaces `tensor` and `shapes`.
import type { Attr, OpDefinition, SignatureEntry, UntypedEntry } from "@eagerflow/core/table";
import * as tensor from "@eagerflow/core/tensor";
import * as shapes from "../packages/core/src/ops/early-shapes.ts";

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
export function signatureOf({ entry: { saves: _, ...entry } }: OpDefinition): Partial<UntypedEntry> {
  return Object.fromEntries(
    Object.entries(entry).filter(([, value]) => value !== undefined && typeof value !== "function"),
  );
}

function printSignature(definition: OpDefinition): string {
  const { attrs, ...data } = signatureOf(definition);
  // Until the code is there, only the places of the outputs matter.
  const outputs = Object.values((definition.entry as Partial<SignatureEntry>).outputs ?? {});
  const fields = Object.entries({ ...data, outputs }).map(([key, value]) => [key, print(value)]);
  if (attrs) fields.push(["attrs", printFields(Object.entries(attrs).map(([name, each]) => [name, printAttr(each)]))]);
  const [shape] = Object.entries(shapes).find(([, each]) => (each as unknown) === definition.entry.shape) ?? [];
  if (shape) fields.push(["shape", `shapes.${shape}`]);
  return printFields(fields);
}

export function printSignatures(ops: readonly OpDefinition[]): string {
  return printFields(ops.map((definition) => [definition.name, printSignature(definition)]));
}
