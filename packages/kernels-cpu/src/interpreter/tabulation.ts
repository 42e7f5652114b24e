import type { Axis, Expression, ScalarType, ScalarValue } from "@eagerflow/core/ir";
import { AxesFrame, type LaunchFrame } from "./frame.ts";
import { copyRun, createLanes, type Lanes, lanesOf } from "./lanes.ts";

/** The values of an expression at the points of some axes, in row-major order. */
export class Tabulation<Value = ScalarValue> {
  readonly #frame: AxesFrame;
  readonly #type: ScalarType;
  #table: Lanes | undefined;
  #filled = 0;

  constructor(launch: LaunchFrame, axes: readonly Axis[], expression: Expression) {
    this.#frame = new AxesFrame(launch, axes);
    this.#type = expression.type;
    const values = this.#frame.register(expression);
    this.#frame.steps.push((count) => {
      copyRun(count, this.#table as Lanes, this.#filled, values, 0);
      this.#filled += count;
    });
  }

  /** The values from point `start` up to point `end`, at the start of `table`. */
  evaluate(start = 0, end = this.#frame.size, table = createLanes(this.#type, end - start)): Lanes<Value> {
    this.#table = table;
    this.#filled = 0;
    this.#frame.runRange(start, end);
    this.#table = undefined;
    return lanesOf(table);
  }
}
