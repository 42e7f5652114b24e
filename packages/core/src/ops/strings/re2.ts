// RE2's matching and rewriting of byte strings. It is loaded on demand.
import { type Matcher, RE2JS } from "re2js";
import { byteStringToBytes, byteStringToText, invalidArgument } from "../../tensor/index.ts";

function compile(pattern: string): RE2JS {
  const text = byteStringToText(pattern);
  try {
    return RE2JS.compile(text);
  } catch (error) {
    throw invalidArgument(`pattern is ${JSON.stringify(text)}, which RE2 refuses: ${(error as Error).message}`);
  }
}

export function fullMatcher(pattern: string): (text: string) => boolean {
  const expression = compile(pattern);
  return (text) => expression.testExact(byteStringToBytes(text));
}

/** The length of the UTF-8 character at `at`, or 1 for a stray byte. */
function characterLength(text: string, at: number): number {
  return /^[\xc2-\xf4][\x80-\xbf]{1,3}/.exec(text.slice(at, at + 4))?.[0].length ?? 1;
}

/** In `rewrite`, a backslash comes before the number of a group or before another backslash. */
export function replacer(pattern: string, rewrite: string, isGlobal: boolean): (text: string) => string {
  const expression = compile(pattern);
  // Literal text, with what each backslash escapes in between.
  const pieces = rewrite.split(/\\(.?)/s);
  for (const escaped of pieces.filter((_, position) => position % 2 === 1)) {
    if (escaped === "\\" || (/\d/.test(escaped) && Number(escaped) <= expression.groupCount())) continue;
    const shown = JSON.stringify(byteStringToText(rewrite));
    throw invalidArgument(`rewrite is ${shown}, but may only escape a backslash or 0 to ${expression.groupCount()}`);
  }
  const expand = (text: string, match: Matcher) =>
    pieces.map((piece, position) => {
      if (position % 2 === 0 || piece === "\\") return piece;
      return text.slice(match.start(Number(piece)), match.end(Number(piece)));
    });
  return (text) => {
    const match = expression.matcher(byteStringToBytes(text));
    let [result, copied, from, lastEnd] = ["", 0, 0, -1];
    while (from <= text.length && match.find(from)) {
      // An empty match right after another does not count.
      if (match.end() === lastEnd) {
        from += characterLength(text, from);
        continue;
      }
      result += text.slice(copied, match.start()) + expand(text, match).join("");
      copied = from = lastEnd = match.end();
      if (!isGlobal) break;
    }
    return result + text.slice(copied);
  };
}
