import { isDType, StatusError } from "../tensor/index.ts";
import type { Argument, OpDefinition, SignatureEntry, UntypedEntry } from "./definition.ts";

const definitions = new Map<string, OpDefinition>();
/** Ops of which only the names are known until their code has loaded, and how to start that. */
export const announcedOps = new Map<string, () => unknown>();

function parseArgument([name, type]: [string, string]): Argument {
  if (type.startsWith("...")) return { name, typeListAttr: type.slice(3), isList: true };
  const [element, numberAttr] = type.split("*").reverse();
  const typing = isDType(element) ? { dtype: element } : { typeAttr: element };
  return { name, ...typing, numberAttr, isList: numberAttr !== undefined };
}

/** A definition that is in no table. */
export function describeOp(name: string, entry: UntypedEntry & SignatureEntry): OpDefinition {
  const inputs = Object.entries(entry.inputs).map(parseArgument);
  const outputs = Object.entries(entry.outputs).map(parseArgument);
  const attrs = entry.attrs ?? {};
  const inferred = inputs.flatMap((input) => [input.typeAttr, input.typeListAttr, input.numberAttr]);
  const explicitAttrs = Object.keys(attrs).filter((attrName) => !inferred.includes(attrName));
  const hasOneOutput = outputs.length === 1 && !outputs[0].isList;
  return { name, inputs, outputs, attrs, explicitAttrs, hasOneOutput, entry };
}

/** Adds an op to the process-wide table, or fills in one that was there only as a signature. */
export function registerOp(name: string, entry: UntypedEntry & SignatureEntry): OpDefinition {
  const known = definitions.get(name);
  if (known?.entry.load !== undefined) return Object.assign(known, describeOp(name, entry));
  if (known !== undefined) throw new StatusError("ALREADY_EXISTS", `An op named ${name} is already registered`);
  const definition = describeOp(name, entry);
  definitions.set(name, definition);
  return definition;
}

export function hasOp(name: string): boolean {
  return definitions.has(name);
}

export function findOp(name: string): OpDefinition {
  const definition = definitions.get(name);
  if (definition !== undefined) return definition;
  if (announcedOps.has(name)) {
    announcedOps.get(name)?.();
    throw new StatusError("FAILED_PRECONDITION", `The code of ${name} has yet to load; \`await tf.preload()\` first`);
  }
  const lookalike = [...definitions.keys()].find((known) => known.toLowerCase() === String(name).toLowerCase());
  throw new StatusError("NOT_FOUND", `No op is named ${name}${lookalike ? `; did you mean ${lookalike}?` : ""}`);
}

export function allOps(): OpDefinition[] {
  return [...definitions.values()];
}
