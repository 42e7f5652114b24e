// The columns of the table.
import type { Engine } from "./engine.ts";

interface Column {
  /** Results are only checked against those of another family. */
  family: string;
  load(): Promise<{ engine: Engine }>;
  isEager?: boolean;
  cannotTrain?: boolean;
  needsGpu?: boolean;
  /** Runs only when it is named. */
  isOptional?: boolean;
}

const tfjs = { family: "tfjs", load: () => import("./tfjs.ts"), isEager: true };
const jax = { family: "jax", load: () => import("./jax.ts") };
const ort = { family: "ort", load: () => import("./ort.ts"), cannotTrain: true };
const eagerflow = { family: "eagerflow", load: () => import("./eagerflow.ts") };

const columns = {
  tfjs,
  jax: { ...jax, isEager: true },
  "jax-jit": jax,
  ort,
  "ort-capture": { ...ort, needsGpu: true },
  // Without the detour round the scalar matmul of the Wasm backend.
  "tfjs-naive": { ...tfjs, isOptional: true },
  // On the plain JavaScript backend.
  "tfjs-js": { ...tfjs, isOptional: true },
  // Untimed, on the CPU, to settle a disagreement between GPU results.
  "ort-witness": { ...ort, family: "ort-cpu", isOptional: true },
  eagerflow: { ...eagerflow, isEager: true },
  "eagerflow-fn": eagerflow,
};

export type EngineName = keyof typeof columns;
export const engines: Record<EngineName, Column> = columns;
export const engineNames = Object.keys(columns) as EngineName[];
export const isOurs = (name: EngineName): boolean => engines[name].family === eagerflow.family;
