// Devices in another process or worker, whatever carries the messages. Nothing that loads at start-up may import this.
export { RemoteDevice } from "./device.ts";
export type { Agent, Membership, TaskServer } from "./grpc/index.ts";
export { importGrpc } from "./loading.ts";
export { type Item, type Link, type Result, transferablesOf } from "./messages.ts";
export { Service, type ServiceOptions } from "./service.ts";
export { RemoteTask } from "./task.ts";
