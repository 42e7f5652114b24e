import { type Sandbox, type Uri, unrestricted } from "../../io/index.ts";
import { byteStringToText, type HostTensor, type Shape, textToByteString } from "../../tensor/index.ts";
import { BundleReader } from "./reader.ts";

/** A checkpoint's table of contents, from which tensors are read one by one. It holds no file open between reads. */
export class CheckpointListing {
  /** In order. */
  readonly names: readonly string[];
  readonly #reader: BundleReader;
  /** A reader has one buffer, so reads take turns. */
  #turn: Promise<unknown> = Promise.resolve();

  private constructor(reader: BundleReader) {
    this.#reader = reader;
    this.names = reader.keys.filter((key) => key !== "").map(byteStringToText);
  }

  static async open(prefix: Uri, sandbox: Sandbox = unrestricted()): Promise<CheckpointListing> {
    return new CheckpointListing(await BundleReader.open(prefix, sandbox));
  }

  has(name: string): boolean {
    return name !== "" && this.#reader.has(textToByteString(name));
  }

  /** Its shape, and its dtype as a value of `DataType`. */
  describe(name: string): { readonly typeCode: number; readonly shape: Shape } {
    const { entry, shape } = this.#reader.describe(textToByteString(name));
    return { typeCode: entry.dtype, shape };
  }

  read(name: string): Promise<HostTensor> {
    const reading = this.#turn.then(async () => {
      try {
        const found = await this.#reader.read(this.#reader.select(textToByteString(name)), () => undefined);
        return { ...found, data: found.data.slice() };
      } finally {
        await this.#reader.close();
      }
    });
    this.#turn = reading.catch(() => undefined);
    return reading;
  }
}
