// TensorFlow 1's first-in, first-out queue, through which runs of a session pass tensors to each other.
import { attr, defineOp } from "../../ops/define.ts";
import {
  actual,
  currentContext,
  dispose,
  execute,
  Owner,
  type Resource,
  resourceHandle,
  type Steps,
  type Tensor,
  tensor,
} from "../../runtime/index.ts";
import { type DType, ensure, type PartialShape, StatusError } from "../../tensor/index.ts";
import { checkFits } from "../tensor-spec.ts";

interface QueueSettings {
  readonly component_types: readonly DType[];
  readonly shapes: readonly PartialShape[];
  /** Negative for no limit. */
  readonly capacity: number;
}

class Queue implements Resource {
  readonly settings: QueueSettings;
  readonly items: Tensor[][] = [];
  #isClosed = false;
  #refusesWaiting = false;
  #waitingPuts = 0;
  readonly #sleepers: (() => void)[] = [];

  constructor(settings: QueueSettings) {
    this.settings = settings;
  }

  static of(handle: Tensor): Queue {
    const { resource } = actual(handle.value);
    ensure(resource instanceof Queue, () => "handle is not a queue");
    return resource;
  }

  #change(): Promise<void> {
    return new Promise((resolve) => this.#sleepers.push(resolve));
  }

  #wakeAll(): void {
    for (const wake of this.#sleepers.splice(0)) wake();
  }

  *put(components: readonly Tensor[]): Steps {
    const { component_types: dtypes, shapes, capacity } = this.settings;
    ensure(
      components.length === dtypes.length,
      () => `the queue takes ${dtypes.length} components, not ${components.length}`,
    );
    for (const [position, component] of components.entries()) {
      checkFits(component, { dtype: dtypes[position], shape: shapes[position] ?? null }, `component ${position}`);
    }
    const closed = () => new StatusError("CANCELLED", "the queue is closed");
    if (this.#isClosed) throw closed();
    this.#waitingPuts++;
    try {
      while (capacity >= 0 && this.items.length >= capacity) {
        yield this.#change();
        if (this.#refusesWaiting) throw closed();
      }
      this.items.push(components.map((component) => component.share(Owner.cache)));
      return [];
    } finally {
      this.#waitingPuts--;
      this.#wakeAll();
    }
  }

  *take(): Steps {
    while (this.items.length === 0) {
      if (this.#isClosed && this.#waitingPuts === 0)
        throw new StatusError("OUT_OF_RANGE", "the queue is closed and empty");
      yield this.#change();
    }
    const held = this.items.shift() as Tensor[];
    const components = held.map((component) => component.share(Owner.scope, true));
    dispose(held);
    this.#wakeAll();
    return components;
  }

  close(cancelsWaiting: boolean): void {
    this.#isClosed = true;
    this.#refusesWaiting ||= cancelsWaiting;
    this.#wakeAll();
  }

  /** Its tensors are freed when it is collected. */
  release(): void {}
}

/** An op that waits holds its turn at its resources, and would keep out the op that it waits for. This one takes none. */
const Wait = defineOp("_QueueWait", {
  inputs: { components: "...Tin" },
  outputs: { output: "...Tout" },
  attrs: { Tin: attr.types(), Tout: attr.types(), action: attr.func() },
  shape: (_, { Tout }) => Tout.map(() => null),
  steps: ({ components }, { action }) => (action.target as (components: Tensor[]) => Steps)(components),
});

function waitFor(target: (components: Tensor[]) => Steps, components: Tensor[], Tout: readonly DType[]): Tensor[] {
  return execute(Wait, components, { Tout, action: { name: "queue", attrs: {}, target } });
}

export const FIFOQueueV2 = defineOp("FIFOQueueV2", {
  inputs: {},
  outputs: { handle: "resource" },
  attrs: {
    component_types: attr.types(undefined, 1),
    shapes: attr.shapes([], 0),
    capacity: attr.int(-1),
    container: attr.string(""),
    shared_name: attr.string(""),
  },
  shape: () => [],
  isStateful: true,
  run(_, settings) {
    const key = JSON.stringify(["queue", settings.container, settings.shared_name]);
    const create = () => new Queue(settings);
    return resourceHandle(settings.shared_name ? currentContext().state(key, create) : create());
  },
});

export const QueueEnqueueV2 = defineOp("QueueEnqueueV2", {
  inputs: { handle: "resource", components: "...Tcomponents" },
  outputs: {},
  attrs: { Tcomponents: attr.types(undefined, 1), timeout_ms: attr.int(-1) },
  shape: () => [],
  isStateful: true,
  run({ handle, components }) {
    const queue = Queue.of(handle);
    return waitFor((given) => queue.put(given), components, []);
  },
});

export const QueueDequeueV2 = defineOp("QueueDequeueV2", {
  inputs: { handle: "resource" },
  outputs: { components: "...component_types" },
  attrs: { component_types: attr.types(undefined, 1), timeout_ms: attr.int(-1) },
  shape: (_, { component_types: dtypes }) => dtypes.map(() => null),
  isStateful: true,
  run({ handle }, { component_types: dtypes }) {
    const queue = Queue.of(handle);
    const held = queue.settings.component_types;
    ensure(String(held) === String(dtypes), () => `the queue holds [${held}], not [${dtypes}]`);
    return waitFor(() => queue.take(), [], dtypes);
  },
});

export const QueueSizeV2 = defineOp("QueueSizeV2", {
  inputs: { handle: "resource" },
  outputs: { size: "int32" },
  shape: () => [],
  isStateful: true,
  run: ({ handle }): Tensor => tensor(Queue.of(handle).items.length, [], "int32"),
});

export const QueueCloseV2 = defineOp("QueueCloseV2", {
  inputs: { handle: "resource" },
  outputs: {},
  attrs: { cancel_pending_enqueues: attr.bool(false) },
  shape: () => [],
  isStateful: true,
  run({ handle }, { cancel_pending_enqueues: cancels }) {
    Queue.of(handle).close(cancels);
    return [];
  },
});
