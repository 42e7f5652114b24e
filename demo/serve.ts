// `npm run demo`.
import { join } from "node:path";
import { root } from "../scripts/hosts/programs.ts";
import { buildSite, serveSite } from "./site.ts";

const folder = join(root, "demo/dist");
await buildSite(folder);
const server = await serveSite(folder, 4173);
console.log(`The demo is at ${server.resolvedUrls?.local[0]} (Ctrl+C stops it)`);
