// Every jax-js op consumes its arguments, so a careful user writes `.ref` on each use of an array but the last.
import type { Array as JaxArray } from "@jax-js/jax";
import { mapValues } from "../records.ts";
import type { Ops, Program } from "../workloads/program.ts";

export type JaxArrays = Record<string, JaxArray>;
type Op = (...args: unknown[]) => JaxArray | JaxArray[];

class Value {
  uses = 0;
  #usesLeft = 0;
  array!: JaxArray;

  set(array: JaxArray): void {
    this.array = array;
    this.#usesLeft = this.uses;
  }

  take(): JaxArray {
    return --this.#usesLeft > 0 ? this.array.ref : this.array;
  }
}

/** Records a program's ops once and counts each value's uses. A call then makes the same library calls as that user. */
export function withOwnership(program: Program, ops: Ops<JaxArray>) {
  const calls: { op: Op; args: unknown[]; results: Value[] }[] = [];
  const recorder = mapValues(ops as unknown as Record<string, Op>, (op, name) => (...args: unknown[]) => {
    for (const arg of args) if (arg instanceof Value) arg.uses++;
    const results = Array.from({ length: name === "split" ? Number(args[1]) : 1 }, () => new Value());
    calls.push({ op, args, results });
    return name === "split" ? results : results[0];
  });
  const inputs = mapValues(program.inputs, () => new Value());
  const parameters = mapValues(program.parameters, () => new Value());
  const output = program.run(recorder as unknown as Ops<Value>, inputs, parameters);

  return (parameterArrays: JaxArrays, inputArrays: JaxArrays): JaxArray => {
    for (const name in inputs) inputs[name].set(inputArrays[name]);
    for (const name in parameters) parameters[name].set(parameterArrays[name]);
    for (const { op, args, results } of calls) {
      const result = op(...args.map((arg) => (arg instanceof Value ? arg.take() : arg)));
      if (Array.isArray(result)) for (const [i, array] of result.entries()) results[i].set(array);
      else results[0].set(result);
    }
    return output.array;
  };
}
