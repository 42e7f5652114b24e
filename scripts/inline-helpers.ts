// A build plugin. The bundler keeps its few helpers in a chunk of their own, which would cost a page one more round trip
// before its first op. This copies them into each chunk that imports them, and the minifier drops what is not used.
import type { Plugin } from "vite";
import { importsFrom } from "./chunks.ts";

export function inlineHelpers(): Plugin {
  return {
    name: "inline-helpers",
    generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
      const helpers = chunks.find(({ name }) => name === "rolldown-runtime");
      if (helpers === undefined) return;
      const declarations = helpers.code.slice(0, helpers.code.lastIndexOf("export {"));
      for (const chunk of chunks.filter(({ imports }) => imports.includes(helpers.fileName))) {
        const [{ start, end, specifiers }] = importsFrom(this.parse(chunk.code), helpers);
        const names = specifiers.map(({ local }) => chunk.code.slice(local.start, local.end));
        const copy = `var { ${names} } = (() => { ${declarations} return { ${names} }; })();`;
        chunk.code = chunk.code.slice(0, start) + copy + chunk.code.slice(end);
        chunk.imports = chunk.imports.filter((name) => name !== helpers.fileName);
      }
      delete bundle[helpers.fileName];
    },
  };
}
