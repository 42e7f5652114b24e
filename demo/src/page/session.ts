// A worker, with the device that the address asks for.
import { type Remote, wrap } from "comlink";
import type { DeviceReport } from "../worker/device.ts";
import type { Calls } from "../worker/main.ts";

const asked = new URLSearchParams(location.search).get("device");
export const wantedDevice = asked === "CPU" || asked === "GPU" ? asked : undefined;

export class Session {
  readonly #worker = new Worker("worker.js", { type: "module" });
  readonly #remote = wrap<Calls>(this.#worker);
  readonly #end = new AbortController();

  constructor() {
    this.#worker.onerror = ({ message }) => {
      this.#end.abort(new Error(message || "The page's code could not be loaded. Is its server still running?"));
    };
  }

  /** Also rejects if the worker breaks or is stopped. */
  call<Result>(send: (remote: Remote<Calls>) => Promise<Result>): Promise<Result> {
    const { signal } = this.#end;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const fail = () => reject(signal.reason);
      signal.addEventListener("abort", fail);
      send(this.#remote)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", fail));
    });
  }

  openDevice(): Promise<DeviceReport> {
    return this.call((remote) => remote.openDevice(wantedDevice));
  }

  stop(): void {
    this.#worker.terminate();
    this.#end.abort();
  }
}
