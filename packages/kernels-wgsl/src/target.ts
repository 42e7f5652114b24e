/** What a schedule may know of the device. */
export interface Target {
  /** Storage buffers in one shader. */
  readonly maxBuffers: number;
  readonly maxWorkgroupBytes: number;
  /** Roughly how many workgroups run side by side, each on a core of its own. */
  readonly cores: number;
  /** A software adapter divides exactly, and may round `fma` twice. */
  readonly isSoftware: boolean;
}
