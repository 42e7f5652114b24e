// What the linter and the tests ensure of a built-in op's signature, for one that a user gives.
import { type Attr, announcedOps, checkAttr, hasOp, type OpDefinition } from "../table/index.ts";
import { ensure, StatusError } from "../tensor/index.ts";

/** Names go into GraphDefs and shaders, so they are those that TensorFlow allows. */
const OP_NAME = /^(_\w+|[A-Z][a-zA-Z\d_>]*)$/;
const PART_NAME = /^[a-zA-Z]\w*$/;

export function checkSignature({ name: op, inputs, outputs, attrs, entry }: OpDefinition): void {
  ensure(typeof op === "string" && OP_NAME.test(op), () => `An op's name must be in CamelCase, but is "${op}"`);
  if (hasOp(op) || announcedOps.has(op))
    throw new StatusError("ALREADY_EXISTS", `An op named ${op} is already registered`);
  const argumentNames = [...inputs, ...outputs].map(({ name }) => name);
  const names = [...argumentNames, ...Object.keys(attrs)];
  for (const [position, name] of names.entries()) {
    ensure(PART_NAME.test(name), () => `${op}: "${name}" must be a letter followed by letters, digits and underscores`);
    ensure(names.indexOf(name) === position, () => `${op}: the name ${name} is used twice`);
  }
  for (const [name, declaration] of Object.entries(attrs)) {
    ensure(declaration?.kind, () => `${op}: declare the attr ${name} with a call such as attr.int()`);
    if (declaration.hasDefault) checkAttr(name, declaration, declaration.default);
  }
  for (const argument of [...inputs, ...outputs]) {
    const expect = (attrName: string | undefined, kind: Attr["kind"], isList: boolean, role: string) => {
      const fits = attrName === undefined || (attrs[attrName]?.kind === kind && attrs[attrName].isList === isList);
      ensure(fits, () => `${op}: ${argument.name} names "${attrName}", which must be ${role}`);
    };
    expect(argument.typeAttr, "type", false, "a dtype, or an attr of kind type");
    expect(argument.numberAttr, "int", false, "an attr of kind int");
    expect(argument.typeListAttr, "type", true, "an attr that is a list of types");
  }
  for (const name of [...(entry.sizedBy ?? []), ...(entry.saves ?? [])]) {
    ensure(argumentNames.includes(name), () => `${op} has no input or output named ${name}`);
  }
}
