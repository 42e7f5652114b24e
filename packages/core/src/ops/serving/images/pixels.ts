import { type HostTensor, type Shape, StatusError, sizeOf, toStatusError } from "../../../tensor/index.ts";
import { allocate } from "../allocation.ts";

/** `[height, width, channels]`, with frames before them for an animation. */
export type Pixels = HostTensor<Uint8Array | Uint16Array>;

/** Counted over all the frames of an animation. */
const MAX_PIXELS = 2 ** 28;

export function ensureFewPixels(sizes: Shape): void {
  if (sizeOf(sizes) <= MAX_PIXELS) return;
  throw new StatusError(
    "RESOURCE_EXHAUSTED",
    `contents has ${sizes.join(" by ")} pixels, but the limit is ${MAX_PIXELS}`,
  );
}

/** Decoders call this with the size that a header declares, before they decode anything. */
export function blankImage(shape: Shape, dtype: "uint8" | "uint16" = "uint8"): Pixels {
  ensureFewPixels(shape.slice(0, -1));
  return allocate(dtype, shape);
}

/** A codec's own errors are all about its input. */
export function decoding<Result>(format: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof StatusError) throw cause;
    throw new StatusError("INVALID_ARGUMENT", `contents is a damaged ${format}: ${toStatusError(cause).message}`, {
      cause,
    });
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
