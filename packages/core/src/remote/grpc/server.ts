// A task of a cluster in this process. The protocol has no authentication, so everything that it does is bounded.
import { createServer, type Http2Server } from "node:http2";
import { type AddressInfo, createServer as createSocketServer, type Server as Listener, type Socket } from "node:net";
import type { ConnectRouter, Interceptor } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import type { ServerDef } from "../../formats/protobuf/generated/cluster_pb.ts";
import { CoordinationService } from "../../formats/protobuf/generated/coordination_pb.ts";
import { EagerService } from "../../formats/protobuf/generated/eager_service_pb.ts";
import { WorkerService } from "../../formats/protobuf/generated/worker_pb.ts";
import type { Context } from "../../runtime/index.ts";
import { StatusError } from "../../tensor/index.ts";
import type { Server, ServerOptions } from "../interfaces.ts";
import {
  checkedAmount,
  formatAddress,
  LOOPBACK,
  ownTaskOf,
  parseAddress,
  type TaskAddress,
  tasksOf,
} from "./addresses.ts";
import { Agent, coordinationOf } from "./agent.ts";
import { toConnectError, WINDOW_BYTES } from "./channel.ts";
import { Coordinator } from "./coordinator.ts";
import { Host } from "./host.ts";

const DEFAULT_LIMITS = { maxMessageBytes: 256 << 20, maxContextBytes: 1 << 30, maxContexts: 16 };
const MAX_CONNECTIONS = 1024;
const MAX_CALLS_PER_CONNECTION = 1024;

const withStatusCodes: Interceptor = (next) => (request) =>
  next(request).catch((thrown) => Promise.reject(toConnectError(thrown)));

function listen(listener: Listener, address: { host: string; port: number }): Promise<number> {
  return new Promise((resolve, reject) => {
    listener.once("error", (cause: NodeJS.ErrnoException) => {
      const code = cause.code === "EADDRINUSE" ? "ALREADY_EXISTS" : "UNAVAILABLE";
      reject(new StatusError(code, `Cannot listen on ${formatAddress(address)}: ${cause.message}`, { cause }));
    });
    listener.listen(address, () => resolve((listener.address() as AddressInfo).port));
  });
}

/** A port on loopback that was free a moment ago. */
export async function unusedPort(): Promise<number> {
  const listener = createSocketServer();
  const port = await listen(listener, { host: LOOPBACK, port: 0 });
  await new Promise((resolve) => listener.close(resolve));
  return port;
}

export interface TaskServerOptions extends ServerOptions {
  /** For a client that others only have to find: it runs no ops, and does not keep the process alive. */
  readonly isBystander?: boolean;
}

export class TaskServer implements Server {
  address: string;
  readonly #own: TaskAddress;
  readonly #definition: ServerDef;
  readonly #host: Host;
  readonly #http: Http2Server;
  readonly #isBystander: boolean;
  readonly #maxMessageBytes: number;
  readonly #sockets = new Set<Socket>();
  readonly #stopped: Promise<void>;
  #finish = () => {};
  #coordinator: Coordinator | undefined;
  #agent: Agent | undefined;
  #starting: Promise<void> | undefined;
  #stopping: Promise<void> | undefined;

  /** Checks its arguments, and does not listen yet. */
  constructor(definition: ServerDef, base: Context, options: TaskServerOptions = {}) {
    const limit = (name: keyof typeof DEFAULT_LIMITS, most?: number) =>
      checkedAmount(name, options[name] ?? DEFAULT_LIMITS[name], 1, most);
    this.#own = ownTaskOf(definition);
    coordinationOf(definition);
    const { host, port } = parseAddress(options.address ?? this.#own.address);
    this.address = formatAddress({ host, port: definition.port || port });
    this.#definition = definition;
    this.#isBystander = options.isBystander === true;
    this.#maxMessageBytes = limit("maxMessageBytes");
    const maxContextBytes = limit("maxContextBytes", Number.MAX_SAFE_INTEGER);
    this.#host = new Host({
      base,
      peers: tasksOf(definition),
      maxContexts: limit("maxContexts"),
      maxContextBytes,
      isBystander: this.#isBystander,
    });
    this.#http = createServer({
      settings: { initialWindowSize: WINDOW_BYTES, maxConcurrentStreams: MAX_CALLS_PER_CONNECTION },
      // In megabytes. It counts answers that are on their way out, and past it new calls are refused.
      maxSessionMemory: 2 ** 12,
    });
    this.#stopped = new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  get contextCount(): number {
    return this.#host.contextCount;
  }

  #route(router: ConnectRouter): void {
    const host = this.#host;
    router.service(WorkerService, {
      getStatus: () => ({ deviceAttributes: host.describeDevices(this.#own.name) }),
      recvTensor: (request, call) => host.recvTensor(request, call),
    });
    if (!this.#isBystander) router.service(EagerService, host.eager);
    if (this.#coordinator !== undefined) router.service(CoordinationService, this.#coordinator.service);
  }

  /** Starting twice is harmless, but a server that has stopped cannot start. */
  async start(): Promise<void> {
    if (this.#stopping !== undefined) throw new StatusError("FAILED_PRECONDITION", "The server has stopped");
    this.#starting ??= this.#start();
    return this.#starting;
  }

  async #start(): Promise<void> {
    const http = this.#http;
    http.maxConnections = MAX_CONNECTIONS;
    http.on("session", (session) => session.setLocalWindowSize(WINDOW_BYTES));
    http.on("connection", (socket: Socket) => {
      this.#sockets.add(socket);
      socket.once("close", () => this.#sockets.delete(socket));
      if (this.#isBystander) socket.unref();
    });
    const { host, port } = parseAddress(this.address);
    this.address = formatAddress({ host, port: await listen(http, { host, port }) });
    if (this.#isBystander) http.unref();
    const coordination = coordinationOf(this.#definition);
    if (coordination?.leader.name === this.#own.name) {
      this.#coordinator = new Coordinator(tasksOf(this.#definition), coordination.heartbeatTimeoutMs);
    }
    // A web page can speak the other two protocols, but not gRPC.
    const protocols = { grpc: true, grpcWeb: false, connect: false, acceptCompression: [] };
    const limits = { readMaxBytes: this.#maxMessageBytes, interceptors: [withStatusCodes] };
    http.on("request", connectNodeAdapter({ routes: (router) => this.#route(router), ...protocols, ...limits }));
    if (coordination === undefined || this.#isBystander) return;
    this.#agent = new Agent(this.#definition, coordination);
    // The leader may start later. If it never does, the task only goes without a state there.
    this.#agent.connect(Infinity).catch(() => undefined);
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#stop().finally(this.#finish);
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    await this.#starting?.catch(() => undefined);
    await this.#agent?.close();
    const closed = new Promise((resolve) => this.#http.close(resolve));
    for (const socket of this.#sockets) socket.destroy();
    this.#coordinator?.close();
    this.#host.close();
    await closed;
  }

  join(): Promise<void> {
    return this.#stopped;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
