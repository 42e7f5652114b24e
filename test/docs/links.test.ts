import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import { pages, readPage } from "./snippets.ts";

function tokensOf(page, type) {
  const found = [];
  marked.walkTokens(marked.lexer(readPage(page)), (token) => void (token.type === type && found.push(token)));
  return found;
}

/** Each link within the repository, as a path from its root and a heading. */
function linksOf(page) {
  const links = tokensOf(page, "link").filter(({ href }) => !href.includes(":"));
  return links.map(({ href }) => {
    const [path, heading] = href.split("#");
    return { href, heading, file: path ? posix.join(posix.dirname(page), path) : page };
  });
}

const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each([...pages, "examples/README.md", "demo/README.md"])("the links in %s lead somewhere", (page) => {
  const isBroken = ({ file, heading }) =>
    !existsSync(join(root, file)) || (heading && !anchorsOf(file).includes(heading));
  expect(
    linksOf(page)
      .filter(isBroken)
      .map(({ href }) => href),
  ).toEqual([]);
});

test("each page is in the index, or linked from a page that is", () => {
  const listed = ["README.md", "docs/README.md", ...linksOf("docs/README.md").map(({ file }) => file)];
  const reached = listed
    .filter((file) => pages.includes(file))
    .flatMap(linksOf)
    .map(({ file }) => file);
  expect(pages.filter((page) => ![...listed, ...reached].includes(page))).toEqual([]);
});
