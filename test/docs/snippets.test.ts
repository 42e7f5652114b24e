import { beforeAll, describe, expect, test } from "vitest";
import { projectWithLibrary, runModule } from "../support/installed.ts";
import { typeErrors } from "./compiler.ts";
import { pages, promisedOutput, readPage, snippetsOf, withLibrary } from "./snippets.ts";

const snippets = pages.flatMap((page) => snippetsOf(page, readPage(page)));
/** Hosts differ in the white space and the quotes that they print. */
const squeezed = (text) => text.replace(/\s/g, "").replaceAll("'", '"');

test("a snippet gets its setup, and what it continues", () => {
  const page =
    "<!-- setup let a; -->\n```ts\na;\n```\n\n- Then\n  ```js continued no-run\n  b;\n  ```\n\n```ts\nc;\n```";
  const found = snippetsOf("page", page).map(({ place, code, isRun }) => [
    place,
    squeezed(code.replace(withLibrary(""), "")),
    isRun,
  ]);
  expect(found).toEqual([
    ["page:2", "leta;a;", true],
    ["page:7", "leta;a;b;", false],
    ["page:11", "c;", true],
  ]);
});

describe.each([true, false])("types, with strict %s", (strict) => {
  const chosen = snippets.filter(({ isStrict }) => isStrict === strict);
  let errors: string[][];
  beforeAll(() => {
    errors = typeErrors([...chosen.map(({ code }) => code), withLibrary("tf.ones([2]).rellu();")], strict);
  });

  test.each(chosen.map(({ place }, index) => [place, index]))("%s", (_, index) => {
    expect(errors[index]).toEqual([]);
  });

  test("a misspelt method is found", () => {
    expect(errors.at(-1)).toEqual([expect.stringContaining("rellu")]);
  });
});

describe("runs", () => {
  const project = projectWithLibrary();

  test.each(snippets.filter(({ isRun }) => isRun).map((each) => [each.place, each]))("%s", async (_, snippet) => {
    const printed = squeezed(await runModule(project, snippet.code));
    for (const text of promisedOutput(snippet)) expect(printed).toContain(squeezed(text));
  });
});
