// From a checkpoint to tensors on a device, one at a time.
import type { Sandbox, Uri } from "../../io/index.ts";
import { type Device, fromHost, Owner, type Tensor } from "../../runtime/index.ts";
import {
  bytesOf,
  type DType,
  ensure,
  formatShape,
  type HostData,
  type Shape,
  sameShape,
  toStatusError,
} from "../../tensor/index.ts";
import { BundleReader, type Selection } from "./reader.ts";
import { parseSpecification } from "./slices.ts";

export interface RestoreRequest {
  /** A byte string. */
  readonly key: string;
  /** An element of `shape_and_slices`. */
  readonly slice?: string;
  /** What the tensor must have, where given. */
  readonly dtype?: DType;
  readonly shape?: Shape;
  readonly device: Device;
}

function select(reader: BundleReader, { key, slice = "", dtype, shape }: RestoreRequest): Selection {
  const found = reader.select(key, parseSpecification(slice));
  ensure(dtype === undefined || dtype === found.dtype, () => {
    return `"${found.name}" has dtype ${found.dtype} in the checkpoint, not ${dtype}`;
  });
  ensure(shape === undefined || sameShape(shape, found.shape), () => {
    return `"${found.name}" has shape ${formatShape(found.shape)} in the checkpoint, not ${formatShape(shape ?? null)}`;
  });
  return found;
}

function inFileOrder({ parts: [a] }: Selection, { parts: [b] }: Selection): number {
  return (a?.shard ?? 0) - (b?.shard ?? 0) || (a?.offset ?? 0) - (b?.offset ?? 0);
}

function haveSameBits(a: HostData, b: HostData): boolean {
  if (Array.isArray(a) || Array.isArray(b)) return false;
  const [left, right] = [a, b].map(
    ({ buffer, byteOffset, byteLength }) => new DataView(buffer, byteOffset, byteLength),
  );
  const wordsEnd = a.byteLength - (a.byteLength % 4);
  for (let at = 0; at < wordsEnd; at += 4) if (left.getInt32(at, true) !== right.getInt32(at, true)) return false;
  return String(bytesOf(a).subarray(wordsEnd)) === String(bytesOf(b).subarray(wordsEnd));
}

/** The elements of a tensor that was just made, without leaving a copy of them on the host. */
async function peek({ value }: Tensor): Promise<HostData> {
  return value.isReadable ? value.readSync() : value.download();
}

/**
 * The tensors that `choose` asks for, which belong to the caller. Equal tensors share their memory: Keras 3 stores
 * every weight twice.
 */
export async function restoreTensors(
  prefix: Uri,
  choose: (reader: BundleReader) => readonly RestoreRequest[],
  sandbox: Sandbox,
): Promise<Tensor[]> {
  const reader = await BundleReader.open(prefix, sandbox);
  const tensors: Tensor[] = [];
  try {
    const wanted = choose(reader);
    const selections = wanted.map((request, position) => ({ ...select(reader, request), position }));
    const total = selections.flatMap(({ parts }) => parts).reduce((sum, { size }) => sum + size, 0);
    let loaded = 0;
    const report = (count: number) => {
      loaded += count;
      sandbox.onProgress?.({ loaded, total });
    };
    const lookalikes = new Map<string, Tensor>();
    for (const selection of selections.sort(inFileOrder)) {
      const { dtype, shape, parts, position } = selection;
      const { device } = wanted[position];
      const host = await reader.read(selection, report);
      const fingerprint = `${device.name} ${dtype} ${shape} ${parts.map(({ checksum }) => checksum)}`;
      const earlier = lookalikes.get(fingerprint);
      const isRepeat = earlier !== undefined && haveSameBits(host.data, await peek(earlier));
      tensors[position] = isRepeat ? earlier.share(Owner.internal, true) : fromHost(host, device, true, Owner.internal);
      lookalikes.set(fingerprint, tensors[position]);
    }
    return tensors;
  } catch (error) {
    for (const tensor of tensors) tensor?.dispose();
    throw error instanceof RangeError ? toStatusError(error, "RESOURCE_EXHAUSTED") : error;
  } finally {
    await reader.close();
  }
}
