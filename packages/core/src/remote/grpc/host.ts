// TensorFlow's EagerService and WorkerService, over the devices of this process.
import { create } from "@bufbuild/protobuf";
import type { HandlerContext, ServiceImpl } from "@connectrpc/connect";
import { type DeviceAttributes, DeviceAttributesSchema } from "../../formats/protobuf/generated/cluster_pb.ts";
import type {
  CreateContextRequest,
  EagerService,
  EnqueueRequest,
} from "../../formats/protobuf/generated/eager_service_pb.ts";
import type { RecvTensorRequest } from "../../formats/protobuf/generated/worker_pb.ts";
import { Context } from "../../runtime/index.ts";
import { ensure, StatusError } from "../../tensor/index.ts";
import type { TaskAddress } from "./addresses.ts";
import { Channel, DEFAULT_TIMEOUT_MS, toConnectError } from "./channel.ts";
import { OWN_SERVER } from "./cluster.ts";
import { HostedContext } from "./hosted-context.ts";

/** Whatever a client asks for, its context is dropped after this much silence. */
const MAX_KEEP_ALIVE_SECONDS = 3600;
/** As for the client's watchdog, time in which this thread was busy counts as one tick. */
const TICKS_PER_KEEP_ALIVE = 4;

export interface HostOptions {
  /** Its CPUs and its GPU are what clients get. */
  readonly base: Context;
  /** The only addresses that a client can have it dial. */
  readonly peers: readonly TaskAddress[];
  readonly maxContexts: number;
  readonly maxContextBytes: number;
  /** Whether it only speaks for a client, whose devices then keep their own incarnations. */
  readonly isBystander: boolean;
}

interface Tenant {
  readonly hosted: HostedContext;
  readonly timer: ReturnType<typeof setInterval>;
  silentTicks: number;
}

export class Host {
  readonly #options: HostOptions;
  readonly #tenants = new Map<bigint, Tenant>();
  readonly #channels = new Map<string, Channel>();
  /** Mixed into incarnations, so that servers which lend the same devices can be told apart. */
  readonly #life: bigint;
  #isClosed = false;

  constructor(options: HostOptions) {
    this.#options = options;
    this.#life = options.isBystander ? 0n : crypto.getRandomValues(new BigUint64Array(1))[0];
  }

  get contextCount(): number {
    return this.#tenants.size;
  }

  readonly eager: ServiceImpl<typeof EagerService> = {
    createContext: async (request) => ({ deviceAttributes: this.#devicesFor(await this.#create(request)) }),
    updateContext: ({ contextId, contextViewId, serverDef }) => {
      const hosted = this.#find(contextId);
      ensure(contextViewId === hosted.view + 1n, () => `The view after ${hosted.view} cannot be ${contextViewId}`);
      hosted.setCluster(serverDef);
      hosted.view = contextViewId;
      return { deviceAttributes: this.#devicesFor(hosted) };
    },
    enqueue: (request, call) => this.#enqueue(request, call),
    streamingEnqueue: (requests, call) => this.#enqueueEach(requests, call),
    waitQueueDone: async ({ contextId }) => {
      await this.#find(contextId).context.wait();
      return {};
    },
    keepAlive: ({ contextId }) => ({ contextViewId: this.#find(contextId).view }),
    closeContext: ({ contextId, contextViewId }) => {
      if (contextViewId >= (this.#tenants.get(contextId)?.hosted.view ?? 0n)) this.#drop(contextId);
      return {};
    },
  };

  /** The devices that it lends, as those of `task`. */
  describeDevices(task: string): DeviceAttributes[] {
    const { base, maxContextBytes } = this.#options;
    return base.devices
      .filter(({ isCustom }) => !isCustom)
      .map(({ type, index, incarnation, description }) =>
        create(DeviceAttributesSchema, {
          name: `${task}/device:${type}:${index}`,
          deviceType: type,
          memoryLimit: BigInt(maxContextBytes),
          incarnation: incarnation ^ this.#life,
          physicalDeviceDesc: `${OWN_SERVER}${description}`,
        }),
      );
  }

  #devicesFor({ ownTask }: HostedContext): DeviceAttributes[] {
    return this.describeDevices(ownTask);
  }

  /** It ignores `clear_existing_contexts`: with no authentication, no client may end another's work. */
  async #create({ contextId, contextViewId, serverDef, keepAliveSecs }: CreateContextRequest): Promise<HostedContext> {
    const { base, maxContexts, maxContextBytes } = this.#options;
    const cpuCount = base.devices.filter(({ type, isCustom }) => type === "CPU" && !isCustom).length;
    const context = await Context.create({ base, cpuCount, softPlacement: true });
    if (this.#isClosed) throw new StatusError("UNAVAILABLE", "The server has stopped");
    const earlier = this.#tenants.get(contextId)?.hosted;
    ensure(contextViewId >= (earlier?.view ?? 0n), () => `There is already a context ${contextId}`);
    const hosted = new HostedContext(contextId, context, maxContextBytes, (peer) => this.#dial(peer));
    hosted.setCluster(serverDef);
    hosted.view = contextViewId;
    this.#drop(contextId);
    if (this.#tenants.size >= maxContexts) {
      const message = `The server has ${maxContexts} contexts, which is its limit; close one, or raise maxContexts`;
      throw new StatusError("RESOURCE_EXHAUSTED", message);
    }
    const seconds = Math.min(keepAliveSecs > 0n ? Number(keepAliveSecs) : Infinity, MAX_KEEP_ALIVE_SECONDS);
    const tick = () => ++tenant.silentTicks > TICKS_PER_KEEP_ALIVE && this.#drop(contextId);
    const tenant: Tenant = {
      hosted,
      timer: setInterval(tick, (1000 * seconds) / TICKS_PER_KEEP_ALIVE),
      silentTicks: 0,
    };
    this.#tenants.set(contextId, tenant);
    return hosted;
  }

  #find(contextId: bigint): HostedContext {
    const tenant = this.#tenants.get(contextId);
    if (tenant === undefined) {
      throw new StatusError("ABORTED", `There is no context ${contextId}: the server restarted, or dropped it`);
    }
    tenant.silentTicks = 0;
    return tenant.hosted;
  }

  #drop(contextId: bigint): void {
    const tenant = this.#tenants.get(contextId);
    this.#tenants.delete(contextId);
    clearInterval(tenant?.timer);
    tenant?.hosted.close();
  }

  async #enqueue({ contextId, queue }: EnqueueRequest, { signal }: HandlerContext) {
    return { queueResponse: await this.#find(contextId).run(queue, signal) };
  }

  async *#enqueueEach(requests: AsyncIterable<EnqueueRequest>, call: HandlerContext) {
    try {
      for await (const request of requests) yield await this.#enqueue(request, call);
    } catch (thrown) {
      throw toConnectError(thrown);
    }
  }

  async recvTensor({ stepId, rendezvousKey }: RecvTensorRequest, { signal }: HandlerContext) {
    const [sender, incarnation] = rendezvousKey.split(";");
    const hosted = this.#find(BigInt.asUintN(64, stepId));
    const device = this.#devicesFor(hosted).find(({ name }) => name === sender);
    if (device?.incarnation.toString(16).padStart(16, "0") !== incarnation) {
      throw new StatusError("ABORTED", `This server is not the ${sender} of incarnation ${incarnation}`);
    }
    return { tensor: await hosted.takeSent(rendezvousKey, signal) };
  }

  #dial(peer: TaskAddress): Channel {
    const { name, address } = peer;
    if (!this.#options.peers.some((own) => own.address === address)) {
      throw new StatusError("PERMISSION_DENIED", `${name} is at ${address}, which is not in this server's own cluster`);
    }
    if (this.#channels.get(address)?.isClosed !== false)
      this.#channels.set(address, new Channel(peer, DEFAULT_TIMEOUT_MS));
    return this.#channels.get(address) as Channel;
  }

  close(): void {
    this.#isClosed = true;
    for (const contextId of this.#tenants.keys()) this.#drop(contextId);
    for (const channel of this.#channels.values()) channel.close();
  }
}
