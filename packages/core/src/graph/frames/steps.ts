// Resources that last for one step: stacks and tensor arrays.
import { actual, currentContext, type Resource, type Tensor } from "../../runtime/index.ts";
import { ensure, StatusError } from "../../tensor/index.ts";

/** The resources that are open in a context. It is destroyed when the outermost step ends. */
class StepContainer extends Set<StepResource> {
  destroy(): void {
    for (const resource of this) resource.release();
  }
}

/** It also goes with its handle, and so with the run of the graph that made it. */
export abstract class StepResource implements Resource {
  readonly #container = currentContext().stepState.obtain(StepContainer, () => new StepContainer());
  #isClosed = false;

  constructor() {
    this.#container.add(this);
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
    this.#container.delete(this);
    this.clear();
  }
}
