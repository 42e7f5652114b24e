import { ensure } from "../../../tensor/index.ts";
import { decoding, viewOf } from "./pixels.ts";

const ADOBE = 0xee;
const START_OF_SCAN = 0xda;
/** The markers from 0xc0 to 0xcf that do not start a frame. */
const TABLES = [0xc4, 0xc8, 0xcc];

export interface JpegHeader {
  readonly height: number;
  readonly width: number;
  /** For each component, how many pixels one of its samples covers, down and across. */
  readonly spans: readonly (readonly number[])[];
  /** Where Adobe's marker is, if there is one. It says how colours are stored. */
  readonly adobeAt?: number;
}

export function readJpegHeader(bytes: Uint8Array): JpegHeader {
  return decoding("JPEG", () => {
    const view = viewOf(bytes);
    let frameAt: number | undefined;
    let adobeAt: number | undefined;
    for (let at = 2; view.getUint8(at + 1) !== START_OF_SCAN || bytes[at] !== 0xff; ) {
      const marker = bytes[at + 1];
      const isSegment = bytes[at] === 0xff && marker !== 0xff && marker !== 0;
      if (isSegment && marker === ADOBE) adobeAt = at;
      if (isSegment && marker >> 4 === 0xc && !TABLES.includes(marker)) frameAt ??= at;
      at += isSegment ? 2 + view.getUint16(at + 2) : 1;
    }
    ensure(frameAt !== undefined, () => "contents is a damaged JPEG: it has no frame");
    const [height, width] = [view.getUint16(frameAt + 5), view.getUint16(frameAt + 7)];
    const factors = Array.from({ length: bytes[frameAt + 9] }, (_, component) => {
      const both = view.getUint8(frameAt + 11 + 3 * component);
      return [both & 15, both >> 4];
    });
    ensure(
      height * width > 0 && [1, 3, 4].includes(factors.length) && !factors.flat().includes(0),
      () => `contents is a damaged JPEG: it declares ${width} by ${height} pixels of ${factors.length} components`,
    );
    const finest = [0, 1].map((axis) => Math.max(...factors.map((pair) => pair[axis])));
    return { height, width, spans: factors.map((pair) => pair.map((factor, axis) => finest[axis] / factor)), adobeAt };
  });
}
