// Native TensorFlow, in a Python process that waits while the others are timed.
import { spawn } from "node:child_process";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { root } from "../../../scripts/hosts/programs.ts";
import { type Call, mapOperands, type Operand } from "../../../test/conformance/calls.ts";

const base64 = (bytes: ArrayBufferView) =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("base64");

function encode({ dtype, shape, values }: Operand): object {
  if (ArrayBuffer.isView(values)) return { dtype, shape, bytes: base64(values) };
  if (dtype !== "string") return { dtype, shape, bytes: base64(Float32Array.from(values as number[])) };
  return { dtype, shape, strings: values.map((text) => base64(Buffer.from(text as string))) };
}

type ModelSource = { model: string; signature: string } | { model: string; fetches: string[] };

export class NativeTensorFlow {
  readonly #child;
  readonly #replies;

  constructor(python: string, threads: number) {
    const env = { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3" };
    this.#child = spawn(python, [join(root, "bench/native.py"), `${threads}`], { env, stdio: ["pipe", "pipe", 2] });
    this.#replies = createInterface(this.#child.stdout as NodeJS.ReadableStream)[Symbol.asyncIterator]();
  }

  /** Whether TensorFlow can run the call, or with `isGradient` differentiate it. `time` then times that. */
  async prepare(call: Call, isGradient: boolean): Promise<boolean> {
    const { op, attrs, sources } = call;
    return (
      (await this.#ask({ op, attrs, inputs: mapOperands(call, encode), sources: isGradient ? sources : [] })) !== null
    );
  }

  /** The same for a SavedModel's signature, or a frozen graph's fetches. */
  async prepareModel(source: ModelSource, inputs: Record<string, Operand>): Promise<boolean> {
    const encoded = Object.entries(inputs).map(([name, operand]) => [name, encode(operand)]);
    return (await this.#ask({ ...source, inputs: Object.fromEntries(encoded) })) !== null;
  }

  /** The median microseconds of what was last prepared, with its reads. */
  async time(milliseconds: number): Promise<number> {
    return (await this.#ask({ milliseconds })) as number;
  }

  [Symbol.dispose](): void {
    this.#child.kill();
  }

  async #ask(request: object): Promise<unknown> {
    this.#child.stdin?.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await this.#replies.next();
    if (done) throw new Error("TensorFlow's process ended");
    return JSON.parse(value);
  }
}
