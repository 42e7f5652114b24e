// On the GPU a bad batch shows only later, as a flag that stops the updates. The same flag has to stop the count.
import { beforeReport, joinFaults } from "../../runtime/faults.ts";
import { Value, type Variable, type VariableState } from "../../runtime/index.ts";

function stateOf({ handle }: Variable): VariableState {
  return handle.value.resource as VariableState;
}

/** Makes a step count only if none of its updates was stopped. It works through the variables, so traced steps obey too. */
export class StepCount {
  /** While the count is on the GPU: what it is if no step since its last read was stopped. */
  estimate: number | undefined;
  /** Holds the faults of the updates since the last step was counted. */
  readonly #carrier = new Value("bool", 1);
  #latest = 0;
  #count: VariableState | undefined;

  readonly #onUpdate = ({ faults }: Value) => {
    if (faults !== undefined) this.#carrier.setFaults(joinFaults(this.#carrier.faults, faults));
  };

  readonly #onCount = (next: Value) => {
    const { faults } = this.#carrier;
    if (faults !== undefined) {
      next.setFaults(faults);
      this.#carrier.setFaults(undefined);
      beforeReport.add(this.#correct);
    }
    this.#latest = (next.host?.[0] as number | undefined) ?? this.#latest + 1;
    this.estimate = faults || (this.estimate !== undefined && next.home) ? this.#latest : undefined;
  };

  readonly #correct = async () => {
    beforeReport.delete(this.#correct);
    const assumed = this.#latest;
    const [steps] = await (this.#count as VariableState).current().value.download();
    this.#latest += (steps as number) - assumed;
    this.estimate &&= this.#latest;
    beforeReport.add(this.#correct);
  };

  /** Call it before a step, which must end by adding to `count`. */
  watch(count: Variable, weights: readonly Variable[]): void {
    this.#count = stateOf(count);
    this.#count.onAssign = this.#onCount;
    for (const each of weights) stateOf(each).onAssign = this.#onUpdate;
  }

  dispose(): void {
    beforeReport.delete(this.#correct);
    this.#carrier.setFaults(undefined);
  }
}
