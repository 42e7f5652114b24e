// Finds the code in the manual. docs/contributing.md explains the marks.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { root } from "../../scripts/hosts/programs.ts";

export interface Snippet {
  /** The file and line where it starts. */
  place: string;
  /** A whole module. */
  code: string;
  isRun: boolean;
  /** JavaScript has no annotations, so it is checked without `strict`. */
  isStrict: boolean;
}

const LANGUAGES = ["ts", "js", "typescript", "javascript"];
const MARKS = ["no-run", "continued"];

export const pages: string[] = [
  "README.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const readPage = (page: string): string => readFileSync(join(root, page), "utf8");

export function withLibrary(code: string): string {
  return /import \* as tf\b/.test(code) ? code : `import * as tf from "eagerflow";\n${code}`;
}

export function snippetsOf(page: string, text: string): Snippet[] {
  const snippets: Snippet[] = [];
  let setup = "";
  let previous = "";
  let offset = 0;
  marked.walkTokens(marked.lexer(text), (token) => {
    if (token.type === "html") setup = /^\s*<!-- setup\s(.*)-->/s.exec(token.text)?.[1] ?? "";
    if (token.type !== "code") return;
    const [language, ...marks] = (token.lang ?? "").split(/\s+/);
    if (!LANGUAGES.includes(language)) return;
    offset = text.indexOf(`\`\`\`${language}`, offset) + 1;
    const place = `${page}:${text.slice(0, offset).split("\n").length}`;
    const stray = marks.find((mark) => !MARKS.includes(mark));
    if (stray !== undefined) throw new Error(`${place} has the mark "${stray}"; expected ${MARKS.join(" or ")}`);
    previous = [marks.includes("continued") ? previous : "", setup, token.text].join("\n");
    setup = "";
    snippets.push({
      place,
      code: withLibrary(previous),
      isRun: !marks.includes("no-run"),
      isStrict: language[0] === "t",
    });
  });
  return snippets;
}

/** What the `// =>` comments say will be printed. */
export function promisedOutput({ code }: Snippet): string[] {
  return Array.from(code.matchAll(/\/\/ => (.+)/g), ([, text]) => text);
}
