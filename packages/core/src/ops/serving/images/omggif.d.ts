declare module "omggif" {
  export class GifReader {
    constructor(bytes: Uint8Array);
    readonly width: number;
    readonly height: number;
    numFrames(): number;
    frameInfo(frame: number): Record<"x" | "y" | "width" | "height" | "data_offset" | "data_length", number>;
    decodeAndBlitFrameRGBA(frame: number, canvas: Uint8Array): void;
  }
}
