// Text as numbers: one token for each character.
import * as tf from "eagerflow";
import { InputError } from "../command.ts";

/** The file's text, with no byte order mark and with Unix line ends. */
export async function readText(path: string): Promise<string> {
  const bytes = await tf.io.readFile(path);
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new InputError(`${path} is not text in ${encoding.toUpperCase()}`);
  }
}

export class Vocabulary {
  readonly characters: string[];
  readonly #tokens: Map<string, number>;

  constructor(text: string) {
    this.characters = [...new Set(text)].sort();
    this.#tokens = new Map(this.characters.map((character, token) => [character, token]));
  }

  encode(text: string): Int32Array {
    const tokens = new Int32Array(text.length);
    let count = 0;
    for (const character of text) {
      const token = this.#tokens.get(character);
      if (token === undefined) throw new InputError(`the training text has no ${JSON.stringify(character)}`);
      tokens[count++] = token;
    }
    return tokens.subarray(0, count);
  }
}
