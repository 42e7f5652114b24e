// Inputs that are the same on every host, and changes of layout.

export interface HostArray {
  values: Float32Array<ArrayBuffer>;
  shape: number[];
}

/** What a rank-4 tensor holds, so that an engine can keep it in its own layout. */
export type Role = "image" | "filter" | "depthwise";

/** Values are uniform within `scale` of `offset`, or one-hot along the last axis. Shapes are TensorFlow's. */
export interface TensorSpec {
  shape: number[];
  role?: Role;
  scale?: number;
  offset?: number;
  oneHot?: boolean;
}

export const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

/** Uniform numbers in [0, 1): SplitMix32, started from the FNV-1a hash of the seed. */
export function random(seed: string): () => number {
  const state = Int32Array.of(0x811c9dc5);
  for (const character of seed) state[0] = Math.imul(state[0] ^ character.charCodeAt(0), 0x01000193);
  return () => {
    state[0] += 0x9e3779b9;
    let z = state[0];
    z = Math.imul(z ^ (z >>> 16), 0x85ebca6b);
    z = Math.imul(z ^ (z >>> 13), 0xc2b2ae35);
    return ((z ^ (z >>> 16)) >>> 8) / 0x1000000;
  };
}

export function generate({ shape, scale = 1, offset = 0, oneHot = false }: TensorSpec, seed: string): HostArray {
  const next = random(seed);
  const values = new Float32Array(sizeOf(shape));
  if (oneHot) {
    const depth = shape[shape.length - 1];
    for (let row = 0; row < values.length; row += depth) values[row + Math.floor(next() * depth)] = 1;
  } else {
    for (let i = 0; i < values.length; i++) values[i] = offset + scale * (2 * next() - 1);
  }
  return { values, shape };
}

/** Transposes an array of rank 4. */
export function permute(array: { values: Float32Array; shape: number[] }, order: number[]): HostArray {
  const shape = order.map((axis) => array.shape[axis]);
  const strides = order.map((axis) => sizeOf(array.shape.slice(axis + 1)));
  const values = new Float32Array(array.values.length);
  let written = 0;
  for (let a = 0; a < shape[0]; a++) {
    for (let b = 0; b < shape[1]; b++) {
      for (let c = 0; c < shape[2]; c++) {
        const start = a * strides[0] + b * strides[1] + c * strides[2];
        for (let d = 0; d < shape[3]; d++) values[written++] = array.values[start + d * strides[3]];
      }
    }
  }
  return { values, shape };
}
