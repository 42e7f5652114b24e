import { attr, defineOp } from "../../ops/define.ts";
import { invoke } from "../../ops/emit.ts";
import { isAvailable, reportEffect, type Tensor } from "../../runtime/index.ts";
import { ensure, formatShape, isOpaque, partialSizeOf } from "../../tensor/index.ts";

/** Flags a `condition` that would have to be waited for. */
defineOp("_Assertion", {
  inputs: { condition: "bool" },
  outputs: { token: "bool" },
  attrs: { message: attr.string() },
  shape: ({ condition }) => condition.shape,
  lower: ({ condition }) => condition,
  check: ({ condition }, { message }) => ({ extents: [], test: () => ({ isValid: condition.scalar }), message }),
});

/** `limit` bounds the elements shown of each tensor, unless it is negative. */
function complaint(data: readonly Tensor[], limit: number): string {
  const parts = data.map((each) => {
    if (isOpaque(each.dtype) || !isAvailable(each.value)) return "[?]";
    const values = Array.from<unknown>(each.dataSync());
    const shown = limit < 0 ? values : values.slice(0, limit);
    return `[${shown.join(" ")}${shown.length < values.length ? "..." : ""}]`;
  });
  return `assertion failed: ${parts.join(" ")}`;
}

export const Assert = defineOp("Assert", {
  inputs: { condition: "bool", data: "...T" },
  outputs: {},
  attrs: { T: attr.types(), summarize: attr.int(3) },
  shape({ condition: { shape } }) {
    ensure(
      Math.abs(partialSizeOf(shape)) === 1,
      () => `condition has shape ${formatShape(shape)}, but must be a scalar`,
    );
    return [];
  },
  isStateful: true,
  run({ condition, data }, { summarize }) {
    if (isAvailable(condition.value)) {
      ensure(condition.readSync().data[0], () => complaint(data, summarize));
      return [];
    }
    // Numbers change from call to call, and each message is a plan of its own.
    const texts = data.filter(({ dtype }) => dtype === "string");
    reportEffect(invoke("_Assertion", { condition, message: complaint(texts, summarize) }));
    return [];
  },
});
