import { assign, type Code, encodeModule, FunctionBuilder, simd, V128 } from "./encoder.ts";

/** Probes by compiling, since `validate` still says yes where a content security policy forbids Wasm. */
function compiles(ternaryInstruction: Code): boolean {
  const probe = new FunctionBuilder(0);
  const vector = probe.local(V128);
  probe.code.push(assign(vector, [vector, vector, vector, ternaryInstruction]));
  try {
    new WebAssembly.Module(encodeModule([probe], false));
    return true;
  } catch {
    return false;
  }
}

export function hasSimd(): boolean {
  return compiles(simd(0x52));
}

let isRelaxed: boolean | undefined;

/** Fused multiply-add, and one-instruction selection and truncation. */
export function hasRelaxedSimd(): boolean {
  isRelaxed ??= compiles(simd(0x105));
  return isRelaxed;
}
