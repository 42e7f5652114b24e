// Resources that last for one step: stacks and tensor arrays.
import { actual, type Context, currentContext, type Resource, type Tensor } from "../../runtime/index.ts";
import { ensure, StatusError } from "../../tensor/index.ts";

/** Steps nest by count. What is made during them is closed when the outermost ends. */
export class StepContainer {
  readonly resources = new Set<StepResource>();
  #depth = 0;

  get isOpen(): boolean {
    return this.#depth > 0;
  }

  start(): void {
    this.#depth++;
  }

  end(): void {
    if (this.isOpen && --this.#depth === 0) this.destroy();
  }

  destroy(): void {
    for (const resource of this.resources) resource.release();
  }
}

export function stepContainer(context: Context = currentContext()): StepContainer {
  return context.state(StepContainer, () => new StepContainer());
}

/** It also goes with its handle, and so with the run of the graph that made it. */
export abstract class StepResource implements Resource {
  readonly #container = stepContainer();
  #isClosed = false;

  constructor() {
    if (this.#container.isOpen) this.#container.resources.add(this);
  }

  /** The resource of `handle`, which must be a `kind`, known to users as `noun`. */
  static find<Kind extends StepResource>(handle: Tensor, kind: new (...args: never[]) => Kind, noun: string): Kind {
    const { resource } = actual(handle.value);
    ensure(resource instanceof kind, () => `the resource is not a ${noun}`);
    if (resource.#isClosed) throw new StatusError("NOT_FOUND", `the ${noun} was closed, or its step has ended`);
    return resource;
  }

  protected abstract clear(): void;

  release(): void {
    this.#isClosed = true;
    this.#container.resources.delete(this);
    this.clear();
  }
}
