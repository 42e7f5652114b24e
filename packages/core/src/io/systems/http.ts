// `http:` and `https:`. A file is read in ranges where the server has them, and otherwise as one stream.
import { StatusError } from "../../tensor/index.ts";
import { hasCode } from "../errors.ts";
import type { FileSystem, OpenOptions, RandomAccessFile } from "../file-system.ts";
import { decodeNames, namesOf, parseUrl } from "../paths.ts";
import { BLOCK_SIZE } from "../remote.ts";
import {
  declaredSize,
  discard,
  ensureSameFile,
  fileChanged,
  isEncoded,
  overNetwork,
  request,
  strongValidator,
  TransientError,
  withRetries,
} from "./http-requests.ts";

/** A response's body, read forwards. */
class Download {
  /** The offset in the file of the next byte. */
  position: number;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #unread: Uint8Array = new Uint8Array();

  constructor({ body }: Response, start: number) {
    this.#reader = body?.getReader();
    this.position = start;
  }

  /** Moves to the end of `target`, or of the body, and copies what lies in `target`, which starts at `offset`. */
  async advance(offset: number, target: Uint8Array): Promise<void> {
    while (this.position < offset + target.length) {
      if (this.#unread.length === 0) {
        const next = this.#reader && (await overNetwork(this.#reader.read())).value;
        if (next === undefined) return;
        this.#unread = next;
      }
      const part = this.#unread.subarray(0, offset + target.length - this.position);
      const skipped = Math.max(offset - this.position, 0);
      if (skipped < part.length) target.set(part.subarray(skipped), this.position + skipped - offset);
      this.position += part.length;
      this.#unread = this.#unread.subarray(part.length);
    }
  }

  async finish(): Promise<void> {
    await this.#reader?.read().catch(() => undefined);
  }

  cancel(): void {
    discard(this.#reader);
  }
}

/** `Content-Range`, if it is there and counts the file's own bytes. */
function rangeOf(
  { headers }: Response,
  knownSize = Number.NaN,
): { start: number; end: number; size: number } | undefined {
  const match = /^bytes (\d+)-(\d+)\/(\d+|\*)$/i.exec(headers.get("content-range") ?? "");
  if (match === null || isEncoded(headers)) return undefined;
  const [start, last, size] = match.slice(1).map((part) => (part === "*" ? knownSize : Number(part)));
  return start <= last && last < size && Number.isSafeInteger(size) ? { start, end: last + 1, size } : undefined;
}

function requestRange(url: string, start: number, end: number, signal: AbortSignal): Promise<Response> {
  return request(url, { headers: { range: `bytes=${start}-${end - 1}` }, signal });
}

function openRanges(url: string, first: Response, size: number, signal: AbortSignal): RandomAccessFile {
  let unused: Response | undefined = first;

  async function respond(start: number, end: number): Promise<Response> {
    const response = start === 0 ? unused : undefined;
    if (response !== undefined) unused = undefined;
    try {
      return response ?? (await requestRange(url, start, end, signal));
    } catch (error) {
      throw hasCode(error, "OUT_OF_RANGE") ? fileChanged() : error;
    }
  }

  async function read(offset: number, target: Uint8Array): Promise<number> {
    const end = Math.min(offset + target.length, size);
    let position = offset;
    const readMore = async () => {
      const response = await respond(position, end);
      // A server may answer any one request with less than was asked for, or with the whole file.
      const isWhole = response.status !== 206 && !isEncoded(response.headers);
      const range = isWhole ? { start: 0, end: size, size: declaredSize(response) } : rangeOf(response, size);
      const download = new Download(response, range?.start ?? 0);
      try {
        ensureSameFile(first.headers, response.headers);
        if ((range?.size ?? size) !== size) throw fileChanged();
        if (range === undefined || range.start > position || range.end <= position) {
          throw new StatusError("DATA_LOSS", `the server was asked for the bytes from ${position}, and sent others`);
        }
        const stop = Math.min(end, range.end);
        await download.advance(position, target.subarray(position - offset, stop - offset));
        if (download.position < stop) throw new TransientError("the response ended early");
        // Only a response that is read to its end leaves its connection for the next request.
        if (stop === range.end) await download.finish();
      } finally {
        position = Math.max(position, download.position);
        download.cancel();
      }
    };
    while (position < end) await withRetries(signal, readMore);
    return position - offset;
  }

  // Blocks with no version are dropped when the file is closed, as `no-store` asks (RFC 9111, 5.2.2.5).
  const mayStore = !/(^|,)\s*no-store\s*(,|$)/i.test(first.headers.get("cache-control") ?? "");
  return { size, version: mayStore ? strongValidator(first.headers) : undefined, read };
}

function openStream(url: string, first: Response, signal: AbortSignal): RandomAccessFile {
  // Across origins `Content-Encoding` is hidden, so the length may be that of the encoded bytes.
  const size = first.type === "cors" ? undefined : declaredSize(first);
  let download: Download | undefined = new Download(first, 0);
  let turn: Promise<unknown> = Promise.resolve();

  async function readOnce(offset: number, target: Uint8Array): Promise<number> {
    try {
      if (download === undefined || download.position > offset) {
        download?.cancel();
        const response = await request(url, { signal });
        download = new Download(response, 0);
        ensureSameFile(first.headers, response.headers);
        if (size !== undefined && (declaredSize(response) ?? size) !== size) throw fileChanged();
      }
      await download.advance(offset, target);
      return Math.max(download.position - offset, 0);
    } catch (error) {
      download?.cancel();
      download = undefined;
      throw error;
    }
  }

  function read(offset: number, target: Uint8Array): Promise<number> {
    const result = turn.then(() => withRetries(signal, () => readOnce(offset, target)));
    turn = result.catch(() => undefined);
    return result;
  }

  return { size, isStream: true, read };
}

async function open(url: string, isSequential: boolean, signal: AbortSignal): Promise<RandomAccessFile> {
  if (!isSequential) {
    const response = await requestRange(url, 0, BLOCK_SIZE, signal).catch((error) => {
      // An empty file has no range, and some servers refuse the header. Where one compresses its answer, a browser
      // reports a network failure.
      const isUnanswered = error instanceof TransientError && error.cause !== undefined;
      if (!isUnanswered && !hasCode(error, "OUT_OF_RANGE", "INVALID_ARGUMENT", "UNIMPLEMENTED")) throw error;
    });
    // Deno does not decode the answer to a request for a range.
    if (response && response.status !== 206 && !isEncoded(response.headers)) return openStream(url, response, signal);
    const range = response && rangeOf(response);
    if (response && range?.start === 0) return openRanges(url, response, range.size, signal);
    discard(response?.body);
  }
  return openStream(url, await request(url, { signal }), signal);
}

async function openForReading(url: string, { signal, isSequential = false }: OpenOptions): Promise<RandomAccessFile> {
  // Closing the file ends every request that is still open.
  const closing = new AbortController();
  const close = () => closing.abort();
  const ended = signal === undefined ? closing.signal : AbortSignal.any([signal, closing.signal]);
  return { ...(await withRetries(ended, () => open(url, isSequential, ended))), close };
}

export function createHttpFileSystem(): FileSystem {
  return {
    isRemote: true,
    translateName: (uri) => parseUrl(uri).href.replace(/#.*/s, ""),
    openForReading,
    async stat(url, { signal }) {
      const ask = (method: string) => withRetries(signal, () => request(url, { method, signal }));
      // A URL that is signed for GET refuses HEAD, and some servers lack it.
      const response = await ask("HEAD").catch((error) => {
        if (!hasCode(error, "UNIMPLEMENTED", "PERMISSION_DENIED", "INVALID_ARGUMENT")) throw error;
        return ask("GET");
      });
      discard(response.body);
      const isDirectory = parseUrl(response.url || url).pathname.endsWith("/");
      const modified = Date.parse(response.headers.get("last-modified") ?? "") || undefined;
      return { size: isDirectory ? 0 : declaredSize(response), isDirectory, modified };
    },
    resolveLinks(url) {
      const { protocol, host, pathname } = parseUrl(url);
      // Some servers decode `%2F` and `%5C` before they work out `..`, and others drop what follows a `;`.
      const path = decodeNames(pathname).replace(/\\|(?<=\/\.\.);[^/]*/g, "/");
      return `/${protocol}${host}/${namesOf(path).join("/")}`;
    },
  };
}
