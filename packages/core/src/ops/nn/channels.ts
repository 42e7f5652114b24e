// Where a `data_format` puts the channels.
import { indices } from "../../tensor/index.ts";

export const FORMATS_2D = ["NHWC", "NCHW"] as const;
export const FORMATS_3D = ["NDHWC", "NCDHW"] as const;

export function isChannelsFirst(format: string | undefined): boolean {
  return format?.[1] === "C";
}

export function channelAxis(format: string | undefined, rank: number): number {
  return isChannelsFirst(format) ? 1 : rank - 1;
}

export function axesBesideChannels(format: string, rank: number): number[] {
  return indices(rank).toSpliced(channelAxis(format, rank), 1);
}
