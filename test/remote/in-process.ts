import { RemoteDevice, RemoteTask, Service, transferablesOf } from "@eagerflow/core/remote";
import * as tf from "eagerflow";

let count = 0;

/** A remote device whose service is in this process. Messages are cloned and transferred, as a worker's would be. */
export async function connectInProcess(type: string) {
  const context = await tf.Context.create({ base: tf.currentContext(), device: type, softPlacement: true });
  const clone = (messages) => structuredClone(messages, { transfer: transferablesOf(messages) });
  const batches = [];
  const peer = { batches, service: undefined, task: undefined, device: undefined, restart, sent };
  function open() {
    const service = new Service(context);
    peer.service = service;
    return {
      async enqueue(items) {
        const received = clone(items);
        batches.push(received);
        await new Promise((resolve) => setImmediate(resolve));
        return clone(await service.enqueue(received));
      },
      close: () => service.close(),
    };
  }
  function restart() {
    peer.task.replaceLink(open());
    peer.device.update("restarted", 3n);
  }
  /** The names of the ops, and the kinds of the other items, since the last call. Frees are left out. */
  function sent() {
    const items = batches.splice(0).flat();
    return items.flatMap(({ kind, name, isFunction }) =>
      kind === "free" ? [] : isFunction ? "call" : kind === "operation" ? name : kind,
    );
  }
  peer.task = new RemoteTask(`/job:test/replica:0/task:${count++}`, open());
  peer.device = new RemoteDevice(peer.task, `${type}:0`, "in this process");
  return peer;
}
