// How language bindings should name and document ops: what their `OpDef`s say, with overrides.
import { clone, create } from "@bufbuild/protobuf";
import { fromText } from "@bufbuild/protobuf/txtpb";
import { type ApiDef, ApiDef_Visibility, ApiDefSchema, ApiDefsSchema, type OpDef } from "../formats/index.ts";
import { StatusError, toStatusError } from "../tensor/index.ts";

const PARTS = ["inArg", "outArg", "attr"] as const;

function fromOpDef({ name: op, inputArg, outputArg, attr, summary, description }: OpDef): ApiDef {
  const partOf = (part: { name: string; description: string }) => {
    return { name: part.name, renameTo: part.name, description: part.description };
  };
  return create(ApiDefSchema, {
    graphOpName: op,
    visibility: ApiDef_Visibility.VISIBLE,
    endpoint: [{ name: op }],
    inArg: inputArg.map(partOf),
    outArg: outputArg.map(partOf),
    attr: attr.map((each) => ({ ...partOf(each), defaultValue: each.defaultValue })),
    argOrder: inputArg.map(({ name }) => name),
    summary,
    description,
  });
}

/** Turns each `field: <<END` and the lines up to `END` into a quoted string. */
function withoutHereDocuments(text: string): string {
  const quote = (body: string) => `"${body.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return text.replace(/: *<<(\w+)\n(?:(.*?)\n)??\1/gs, (_all, _end, body = "") => `: ${quote(body)}`);
}

function merged(given: ApiDef, override: ApiDef): ApiDef {
  const base = clone(ApiDefSchema, given);
  const refuse = (problem: string) => new StatusError("FAILED_PRECONDITION", `${base.graphOpName} ${problem}`);
  for (const side of PARTS) {
    for (const { $typeName, name, ...changes } of override[side]) {
      const part = base[side].find((each) => each.name === name);
      if (part === undefined) throw refuse(`has nothing named ${name}`);
      Object.assign(part, Object.fromEntries(Object.entries(changes).filter(([, value]) => value)));
    }
  }
  if (override.argOrder.length > 0) {
    const isPermutation = override.argOrder.toSorted().join() === base.argOrder.toSorted().join();
    if (!isPermutation) throw refuse(`needs an arg_order of exactly ${base.argOrder.join(", ")}`);
    base.argOrder = override.argOrder;
  }
  if (override.endpoint.length > 0) base.endpoint = override.endpoint;
  base.visibility = override.visibility || base.visibility;
  base.summary = override.summary || base.summary;
  const paragraphs = [override.descriptionPrefix, override.description || base.description, override.descriptionSuffix];
  base.description = paragraphs.filter(Boolean).join("\n");
  return base;
}

/** Makes the documentation use the names that arguments and attrs were given. */
function renameInText(definition: ApiDef): void {
  const parts = PARTS.flatMap<ApiDef["inArg" | "attr"][number]>((side) => definition[side]);
  for (const { name, renameTo } of parts) {
    const rename = (text: string) => text.replaceAll(`\`${name}\``, () => `\`${renameTo}\``);
    for (const described of [definition, ...parts]) described.description = rename(described.description);
    definition.summary = rename(definition.summary);
  }
}

export class ApiDefMap {
  readonly #definitions: Map<string, ApiDef>;
  #hasBeenRead = false;

  constructor(ops: readonly OpDef[]) {
    this.#definitions = new Map(ops.map((op) => [op.name, fromOpDef(op)]));
  }

  /** Applies the overrides in the text of an `ApiDefs`. Those for unknown ops are ignored. */
  put(text: string): void {
    if (this.#hasBeenRead) throw new StatusError("FAILED_PRECONDITION", "An ApiDefMap cannot change once it is read");
    let overrides: ApiDef[];
    try {
      overrides = fromText(ApiDefsSchema, withoutHereDocuments(text)).op;
    } catch (thrown) {
      throw toStatusError(thrown, "INVALID_ARGUMENT");
    }
    for (const override of overrides) {
      const base = this.#definitions.get(override.graphOpName);
      if (base !== undefined) this.#definitions.set(override.graphOpName, merged(base, override));
    }
  }

  get(op: string): ApiDef | undefined {
    if (!this.#hasBeenRead) this.#definitions.forEach(renameInText);
    this.#hasBeenRead = true;
    return this.#definitions.get(op);
  }
}
