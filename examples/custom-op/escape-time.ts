// A custom op. Each point needs its own number of iterations, which suits a shader: with ops on whole tensors, every
// point would take as long as the slowest.
import { attr, defineOp } from "eagerflow/extend";

/** For each point `c`, how many steps of `z = z² + c` keep `|z|` within 2, up to `limit`. */
export const escapeTime = defineOp("EscapeTime", {
  inputs: { reals: "float32", imaginaries: "float32" },
  outputs: { steps: "int32" },
  attrs: { limit: attr.int(256, 1) },

  // A row for each imaginary part, and a column for each real one.
  shape: ({ reals, imaginaries }) => {
    if ([reals, imaginaries].some(({ shape }) => shape !== null && shape.length !== 1)) {
      throw new Error("reals and imaginaries must be vectors");
    }
    return [imaginaries.shape?.[0] ?? -1, reals.shape?.[0] ?? -1];
  },

  // The arrays, their sizes and `params.limit` are declared from the signature above.
  wgsl: /* wgsl */ `
    fn element(index: u32) {
      let c = vec2f(reals[index % reals_size()], imaginaries[index / reals_size()]);
      var z = vec2f(0);
      var count = 0;
      for (; count < params.limit && dot(z, z) <= 4; count++) {
        z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
      }
      steps[index] = count;
    }`,

  // What runs where there is no GPU.
  cpu({ reals, imaginaries }, { limit }) {
    const width = reals.data.length;
    return Int32Array.from({ length: width * imaginaries.data.length }, (_, index) => {
      const [real, imaginary] = [reals.data[index % width], imaginaries.data[Math.floor(index / width)]];
      let [x, y, count] = [0, 0, 0];
      for (; count < limit && x * x + y * y <= 4; count++) [x, y] = [x * x - y * y + real, 2 * x * y + imaginary];
      return count;
    });
  },

  gradient: null,
});
