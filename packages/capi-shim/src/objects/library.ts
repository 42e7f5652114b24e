import { guarded, type Library, loadLibrary, watchNewOps } from "@eagerflow/core/extend";
import { StatusError } from "@eagerflow/core/tensor";
import { readString } from "../convention/arguments.ts";
import { Opaque } from "../convention/misuse.ts";

/** The ops that each library's `TF_InitKernel` defined. It is called once. */
const initialized = new Map<Library, readonly string[]>();

/** A handle to an ES module. Deleting it unloads nothing. */
export class TF_Library extends Opaque {
  static readonly kind = "TF_Library";
  readonly kind = TF_Library.kind;
  /** @internal */
  readonly library: Library;

  /** @internal */
  constructor(library: Library) {
    super();
    this.library = library;
  }

  /** @internal */
  static async load(filename: string): Promise<TF_Library> {
    return new TF_Library(await loadLibrary(readString(filename)));
  }

  /** @internal */
  get ops(): string[] {
    return [...this.library.ops, ...(initialized.get(this.library) ?? [])];
  }

  /** @internal */
  symbol(name: string): unknown {
    const { url, exports } = this.library;
    if (exports[name] === undefined) throw new StatusError("NOT_FOUND", `${url} does not export ${name}`);
    return exports[name];
  }

  /** @internal Calls its `TF_InitKernel`, if it has one that has not been called. */
  initializeKernels(): void {
    const { library } = this;
    if (initialized.has(library)) return;
    const newOps = watchNewOps();
    try {
      guarded(() => (library.exports.TF_InitKernel as (() => void) | undefined)?.());
    } finally {
      initialized.set(library, newOps());
    }
  }
}
