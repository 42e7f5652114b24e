// `npm run build`: the JavaScript, then one bundle of declarations for each entry.
import { buildDeclarations, buildLibrary } from "./library.ts";

await buildLibrary();
await buildDeclarations();
