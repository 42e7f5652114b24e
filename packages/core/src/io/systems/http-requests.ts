// HTTP's statuses, retries and validators (RFC 9110).
import { type StatusCode, StatusError, textToByteString } from "../../tensor/index.ts";
import { ensureNotAborted } from "../errors.ts";
import { decodeNames } from "../paths.ts";

/** The waits before each new attempt, in milliseconds. */
const RETRY_DELAYS = [100, 400, 1600];
/** A server that asks for a longer wait is not asked again. */
const MAX_RETRY_AFTER = 10_000;

const STATUS_CODES: Readonly<Record<number, StatusCode>> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  405: "UNIMPLEMENTED",
  408: "UNAVAILABLE",
  410: "NOT_FOUND",
  416: "OUT_OF_RANGE",
  429: "UNAVAILABLE",
  501: "UNIMPLEMENTED",
};

/** A failure that another attempt may not meet. */
export class TransientError extends StatusError {
  /** The least wait before that attempt, in milliseconds. */
  readonly delay: number;

  constructor(message: string, delay = 0, cause?: unknown) {
    super("UNAVAILABLE", message, { cause });
    this.delay = delay;
  }
}

/** `work`, whose only way to fail is the network's. */
export async function overNetwork<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    const { message, cause } = error as Error;
    const hint = globalThis.location === undefined ? "" : "; a server on another origin must allow this one by CORS";
    throw new TransientError(`the request failed (${(cause as Error)?.message || message})${hint}`, 0, error);
  }
}

/** Frees the connection of a response that will not be read. */
export function discard(body: Pick<ReadableStream, "cancel"> | null | undefined): void {
  body?.cancel().catch(() => undefined);
}

/** `Retry-After` is a number of seconds or a date. */
function requestedDelay(headers: Headers): number {
  const text = headers.get("retry-after") ?? "0";
  return (/^\d+$/.test(text) ? 1000 * Number(text) : Date.parse(text) - Date.now()) || 0;
}

/** One request, which fails unless it gets a status of success. */
export async function request(address: string, init: RequestInit): Promise<Response> {
  const url = new URL(address);
  const sent = new Headers(init.headers);
  // `fetch` refuses a URL that has a password in it.
  if (url.username !== "" || url.password !== "") {
    sent.set("authorization", `Basic ${btoa(textToByteString(decodeNames(`${url.username}:${url.password}`)))}`);
    [url.username, url.password] = ["", ""];
  }
  const response = await overNetwork(fetch(url, { ...init, headers: sent }));
  // These are successes too, but what comes with them is not the file.
  const isOther = [202, 204, 205].includes(response.status) || (response.status === 206 && !sent.has("range"));
  if (response.ok && !isOther) return response;
  discard(response.body);
  const { status, statusText, headers } = response;
  const message = `the server answered ${status} ${statusText}`.trim();
  const code = STATUS_CODES[status] ?? (status >= 500 ? "UNAVAILABLE" : "FAILED_PRECONDITION");
  throw code === "UNAVAILABLE" ? new TransientError(message, requestedDelay(headers)) : new StatusError(code, message);
}

function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, milliseconds);
    signal?.addEventListener("abort", finish);
  });
}

export async function withRetries<Result>(
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    ensureNotAborted(signal);
    try {
      return await work();
    } catch (error) {
      ensureNotAborted(signal);
      const isWorthRetrying = error instanceof TransientError && error.delay <= MAX_RETRY_AFTER;
      if (!isWorthRetrying || failures === RETRY_DELAYS.length) throw error;
      // The jitter keeps clients that failed together from coming back together.
      await pause(Math.max(error.delay, RETRY_DELAYS[failures] * (1 - Math.random() / 2)), signal);
    }
  }
}

export function isEncoded(headers: Headers): boolean {
  return (headers.get("content-encoding") ?? "identity").toLowerCase() !== "identity";
}

/** `Content-Length`, which counts the bytes of the file only if they are not encoded. */
export function declaredSize({ headers }: Response): number | undefined {
  const length = headers.get("content-length") ?? "";
  return /^\d+$/.test(length) && !isEncoded(headers) ? Number(length) : undefined;
}

/** A validator that promises the same bytes: an entity tag that is not weak, or a date at least a second old. */
export function strongValidator(headers: Headers): string | undefined {
  const tag = headers.get("etag");
  if (tag !== null) return tag.startsWith("W/") ? undefined : tag;
  const modified = headers.get("last-modified") ?? "";
  return Date.parse(headers.get("date") ?? "") - Date.parse(modified) >= 1000 ? modified : undefined;
}

export function fileChanged(): StatusError {
  return new StatusError("ABORTED", "it changed on the server while it was being read; try again");
}

/** Compares validators here, because sending `If-Range` would cost a page a CORS preflight for every request. */
export function ensureSameFile(first: Headers, later: Headers): void {
  // Each encoding of a file has a tag of its own.
  const areAlike = isEncoded(first) === isEncoded(later);
  const name = areAlike && first.has("etag") && later.has("etag") ? "etag" : "last-modified";
  if (first.has(name) && later.has(name) && first.get(name) !== later.get(name)) throw fileChanged();
  // A weak tag may outlast a change of the bytes (RFC 9110, 8.8.1).
  const [before, after] = [first, later].map((headers) => headers.get("last-modified"));
  if (first.get("etag")?.startsWith("W/") && before && after && before !== after) throw fileChanged();
}
