// A context as one task of a ServerDef, which is how the C API joins a cluster.
import type { ServerDef } from "../../formats/protobuf/generated/cluster_pb.ts";
import type { Context } from "../../runtime/index.ts";
import { ensure, StatusError } from "../../tensor/index.ts";
import { checkedAmount, ownTaskOf, type TaskAddress, taskNameOf, tasksOf } from "./addresses.ts";
import { Agent, coordinationOf } from "./agent.ts";
import { Channel, DEFAULT_TIMEOUT_MS } from "./channel.ts";
import { GrpcCluster, type JoinOptions } from "./cluster.ts";
import { TaskServer } from "./server.ts";

export class Membership {
  /** Its side of the coordination service, if the ServerDef asks for one. */
  agent: Agent | undefined;
  readonly #context: Context;
  #tasks: readonly TaskAddress[] | undefined;
  #server: TaskServer | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  static of(context: Context): Membership {
    return context.state(Membership, () => new Membership(context));
  }

  /** Leaves any earlier cluster, and connects to the other tasks' devices. */
  set(definition: ServerDef, options: JoinOptions): Promise<void> {
    const isLeader = coordinationOf(definition)?.leader.name === ownTaskOf(definition).name;
    const connect = () => GrpcCluster.of(this.#context).join(definition, options);
    return this.#become(definition, isLeader, options.connectTimeoutMs, connect);
  }

  /** Takes its place in the cluster without the other tasks' devices, as each client of several does. */
  standAlone(definition: ServerDef, listens: boolean): Promise<void> {
    return this.#become(definition, listens, undefined, async () => {});
  }

  async #become(
    definition: ServerDef,
    listens: boolean,
    timeoutMs: number | undefined,
    connect: () => Promise<void>,
  ): Promise<void> {
    const context = this.#context;
    const own = ownTaskOf(definition);
    const coordination = coordinationOf(definition);
    const earlierTask = context.cpu.task;
    await this.#leave();
    context.clearCaches();
    context.collectiveFailure = undefined;
    context.renameTask(own.name);
    try {
      this.#server = listens ? new TaskServer(definition, context, { isBystander: true }) : undefined;
      await this.#server?.start();
      // One of TensorFlow's servers becomes the leader only once it has a context.
      await connect();
      this.agent = coordination && new Agent(definition, coordination);
      await this.agent?.connect(timeoutMs ?? DEFAULT_TIMEOUT_MS);
      this.#tasks = tasksOf(definition);
    } catch (error) {
      await this.#leave();
      context.renameTask(earlierTask);
      throw error;
    }
  }

  /** Adds, removes and replaces tasks. Those that stay keep their tensors. */
  async update(definition: ServerDef, options: JoinOptions): Promise<void> {
    const cluster = GrpcCluster.of(this.#context);
    const [own, { task }] = [ownTaskOf(definition), this.#context.cpu];
    ensure(cluster.isConnected, () => "The context has no ServerDef to update; set one first");
    ensure(own.name === task, () => `An update cannot turn ${task} into ${own.name}; set the ServerDef instead`);
    await cluster.join(definition, options);
    this.#tasks = tasksOf(definition);
  }

  /** Rejects unless the task answers within `timeoutMs`, or the default time if that is 0. */
  async checkPeer(task: string, timeoutMs: number): Promise<void> {
    if (this.#tasks === undefined) throw new StatusError("FAILED_PRECONDITION", "The context is in no cluster");
    const peer = this.#tasks.find(({ name }) => name === taskNameOf(task));
    ensure(peer, () => `The cluster has no task ${task}`);
    if (peer.name === this.#context.cpu.task) return;
    const channel = new Channel(peer, checkedAmount("The timeout", timeoutMs || DEFAULT_TIMEOUT_MS));
    await channel.call(channel.worker.getStatus({})).finally(() => channel.close());
  }

  async #leave(): Promise<void> {
    await Promise.all([GrpcCluster.of(this.#context).close(), this.destroy()]);
  }

  /** Called when the context is disposed. */
  async destroy(): Promise<void> {
    const [agent, server] = [this.agent, this.#server];
    [this.agent, this.#server, this.#tasks] = [undefined, undefined, undefined];
    await agent?.close();
    await server?.stop();
  }
}
