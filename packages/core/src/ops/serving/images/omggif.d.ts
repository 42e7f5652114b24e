declare module "omggif" {
  interface FrameInfo extends Record<"x" | "y" | "width" | "height" | "data_offset" | "data_length", number> {
    interlaced: boolean;
    palette_offset: number | null;
    palette_size: number;
    transparent_index: number | null;
  }

  export class GifReader {
    constructor(bytes: Uint8Array);
    readonly width: number;
    readonly height: number;
    numFrames(): number;
    frameInfo(frame: number): FrameInfo;
  }
}
