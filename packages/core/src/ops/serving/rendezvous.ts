// Where `Send` and `Recv` meet. Each context has one.
import { type Context, currentContext, Owner, type Tensor } from "../../runtime/index.ts";
import { StatusError } from "../../tensor/index.ts";

/** The attrs that both ends of a transfer must agree on. */
export interface RendezvousKey {
  readonly send_device: string;
  readonly send_device_incarnation: number | bigint;
  readonly recv_device: string;
  readonly tensor_name: string;
}

/** The key as TensorFlow writes it, for a transfer outside any loop. */
export function formatRendezvousKey(key: RendezvousKey): string {
  const incarnation = BigInt.asUintN(64, BigInt(key.send_device_incarnation)).toString(16).padStart(16, "0");
  return `${key.send_device};${incarnation};${key.recv_device};${key.tensor_name};0:0`;
}

/** What has been sent under one key and not yet received, and who waits for it. Both are first in, first out. */
interface Channel {
  readonly sent: Tensor[];
  readonly receivers: { wake(): void }[];
}

export class Rendezvous {
  /** What the tensors that wait here take. */
  bytes = 0;
  readonly #channels = new Map<string, Channel>();
  #isClosed = false;

  static of(context: Context = currentContext()): Rendezvous {
    return context.state(Rendezvous, () => new Rendezvous());
  }

  #channel(key: string): Channel {
    const channel = this.#channels.get(key) ?? { sent: [], receivers: [] };
    this.#channels.set(key, channel);
    return channel;
  }

  /** It never waits, and keeps a handle of its own. `tensor` may be pending. */
  send(key: string, tensor: Tensor): void {
    const { sent, receivers } = this.#channel(key);
    const held = tensor.share(Owner.cache);
    sent.push(held);
    this.bytes += held.value.bytes;
    receivers[0]?.wake();
  }

  /** Steps that give the next tensor sent under `key`. If they are cut short, it is left for the next receiver. */
  *receive(key: string): Generator<Promise<unknown>, Tensor, void> {
    const { sent, receivers } = this.#channel(key);
    const receiver = { wake(): void {} };
    receivers.push(receiver);
    try {
      while (receivers[0] !== receiver || sent.length === 0) {
        if (this.#isClosed) throw new StatusError("CANCELLED", `its context ended before ${key} was sent`);
        yield new Promise<void>((resolve) => {
          receiver.wake = resolve;
        });
      }
      using taken = sent.shift() as Tensor;
      this.bytes -= taken.value.bytes;
      return taken.share(Owner.scope, true);
    } finally {
      receivers.splice(receivers.indexOf(receiver), 1);
      receivers[0]?.wake();
      if (sent.length + receivers.length === 0) this.#channels.delete(key);
    }
  }

  destroy(): void {
    this.#isClosed = true;
    for (const { sent, receivers } of this.#channels.values()) {
      for (const tensor of sent.splice(0)) tensor.dispose();
      receivers[0]?.wake();
    }
  }
}
