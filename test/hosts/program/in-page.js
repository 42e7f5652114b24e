// The entry in a page, which shows the outcome in an <output> element.
import { train } from "./train.js";

function canCompileWasm() {
  try {
    return Boolean(new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)));
  } catch {
    return false;
  }
}

const device = new URL(import.meta.url).searchParams.get("device");
const outcome = await import("/library/index.js")
  .then((tf) => train(tf, device))
  .catch((error) => ({ error: `${error}\n${error.stack}` }));
const output = document.createElement("output");
output.textContent = JSON.stringify({ ...outcome, isIsolated: crossOriginIsolated, hasWasm: canCompileWasm() });
document.body.append(output);
