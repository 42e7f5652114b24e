// The entry on Node and Deno. It does not call `exit`: the library must let the process end.
import process from "node:process";
import { train } from "./train.js";

const [library, device] = process.argv.slice(2);
console.log(JSON.stringify(await train(await import(library), device)));
