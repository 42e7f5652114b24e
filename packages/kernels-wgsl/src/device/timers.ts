/** A timer that does not keep Node or Deno running. */
export function inBackground(task: () => void, milliseconds: number): void {
  const timer = setTimeout(task, milliseconds);
  const { Deno } = globalThis as { Deno?: { unrefTimer(timer: unknown): void } };
  if (typeof timer === "object") timer.unref();
  else Deno?.unrefTimer(timer);
}
