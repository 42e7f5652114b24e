// Uncompressed BMP files of 8, 24 or 32 bits. Like TensorFlow, this reads 8 bits as gray, whatever the palette.
import { ensure } from "../../../tensor/index.ts";
import { blankImage, type Pixels, viewOf } from "./pixels.ts";

const HEADER_BYTES = 32;

export function decodeBmp(bytes: Uint8Array, wantedChannels: number): Pixels {
  ensure(bytes.length >= HEADER_BYTES, () => `contents is a BMP that is cut short at byte ${bytes.length}`);
  ensure(wantedChannels !== 1, () => "attr channels is 1, but must be 0, 3 or 4 for a BMP");
  const view = viewOf(bytes);
  const [start, width, signedHeight] = [10, 18, 22].map((offset) => view.getInt32(offset, true));
  const [height, stored] = [Math.abs(signedHeight), view.getUint16(28, true) >> 3];
  ensure([1, 3, 4].includes(stored), () => `contents is a BMP of ${stored} bytes a pixel, but must have 1, 3 or 4`);
  const rowBytes = 4 * Math.ceil((width * stored) / 4);
  const expected = start + rowBytes * height;
  // Some writers pad the file to a multiple of four bytes.
  ensure(
    start >= 0 && width > 0 && height > 0 && bytes.length >= expected && bytes.length - expected < 4,
    () => `contents is a BMP of ${bytes.length} bytes, but its ${width} by ${height} pixels need ${expected}`,
  );
  const channels = wantedChannels || stored;
  const image = blankImage([height, width, channels]);
  for (let row = 0, end = 0; row < height; row++) {
    const first = start + rowBytes * (signedHeight < 0 ? row : height - 1 - row);
    for (let at = first; at < first + width * stored; at += stored) {
      // Colours are stored blue first.
      for (let channel = 0; channel < Math.min(channels, 3); channel++) {
        image.data[end++] = bytes[stored === 1 ? at : at + 2 - channel];
      }
      if (channels === 4) image.data[end++] = stored === 4 ? bytes[at + 3] : 255;
    }
  }
  return image;
}
