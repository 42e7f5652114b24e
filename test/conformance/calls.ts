// Cases as plain calls, for the fuzzer and the benchmark's sweep. Neither needs to be told of a new op.
import { allOps } from "@eagerflow/core/table";
import "@eagerflow/core";
import type { RecordedTensor } from "./cases.ts";
import { type Case, inputValues, isRecordedTensor, readCases } from "./cases.ts";
import { isDataOperand } from "./residency.ts";

type Values = ReturnType<typeof inputValues>;

export interface Operand {
  readonly dtype: RecordedTensor["dtype"];
  readonly shape: readonly number[];
  readonly values: Values;
  /** False for axes, sizes and offsets. */
  readonly isData: boolean;
}

export interface Call {
  readonly op: string;
  readonly dtype: string;
  readonly inputs: Readonly<Record<string, Operand | Operand[]>>;
  readonly attrs: Readonly<Record<string, unknown>>;
  /** The inputs that have a gradient. */
  readonly sources: readonly string[];
}

/** An op is timed in each of these that it takes, or else in the dtype of its first case. */
const COMMON_DTYPES = ["float32", "int32"];

export const operandsOf = ({ inputs }: Call): Operand[] => Object.values(inputs).flat();

export function mapOperands<Result>(
  { inputs }: Call,
  change: (operand: Operand, name: string) => Result,
): Record<string, Result | Result[]> {
  const entries = Object.entries(inputs).map(([name, input]) => [
    name,
    Array.isArray(input) ? input.map((operand) => change(operand, name)) : change(input, name),
  ]);
  return Object.fromEntries(entries);
}

const tensorsOf = ({ kwargs }: Case) => Object.values(kwargs).flat().filter(isRecordedTensor);
const dtypeOf = ({ id }: Case) => id.split("/")[2].split("-")[0];

/** Whether the case is like real use: no error, nothing empty, and no special values. */
export function isOrdinary(candidate: Case): boolean {
  const tensors = [...tensorsOf(candidate), ...(candidate.outputs ?? []).flat().filter(isRecordedTensor)];
  const isPlain = ({ dtype, shape, data }: RecordedTensor) =>
    !shape.includes(0) && (dtype === "string" || !data?.some((value) => typeof value === "string"));
  return candidate.error === undefined && tensors.every(isPlain);
}

/** Cases with a gradient come first, then those with the most dimensions that can grow, up to four. */
function merit(candidate: Case): number {
  const growable = tensorsOf(candidate).map(({ shape }) => Math.min(4, shape.filter((extent) => extent > 1).length));
  const isLarge = tensorsOf(candidate).some(({ hash }: { hash?: unknown; dtype: string }) => hash !== undefined);
  return (candidate.grad ? 100 : 0) + (isLarge ? 0 : 50) + Math.max(0, ...growable);
}

export function callOf(source: Case): Call {
  const inputs: Record<string, Operand | Operand[]> = {};
  const attrs: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(source.kwargs)) {
    const toOperand = (tensor: RecordedTensor): Operand => {
      return {
        dtype: tensor.dtype,
        shape: tensor.shape,
        values: inputValues(tensor),
        isData: isDataOperand(source.op, name),
      };
    };
    if (isRecordedTensor(value)) inputs[name] = toOperand(value);
    else if (Array.isArray(value) && value.some(isRecordedTensor)) inputs[name] = value.map(toOperand);
    else attrs[name] = value;
  }
  const differentiable = Object.entries(source.grad?.expected ?? {}).filter(([, gradient]) => gradient !== null);
  const sources = [...new Set(differentiable.map(([path]) => path.split(".")[0]))];
  return { op: source.op, dtype: dtypeOf(source), inputs, attrs, sources };
}

/** A small call for each op of the table that has cases, in each of its common dtypes. */
export function smallCalls(casesFolder: string): Call[] {
  const cases = [...readCases({ cases: casesFolder }).values()].flat().filter(isOrdinary);
  return allOps().flatMap(({ name }) => {
    const own = cases.filter(({ op }) => op === name);
    const common = COMMON_DTYPES.filter((dtype) => own.some((candidate) => dtypeOf(candidate) === dtype));
    return (common.length > 0 ? common : own.slice(0, 1).map(dtypeOf)).map((dtype) => {
      const [best] = own.filter((candidate) => dtypeOf(candidate) === dtype).sort((a, b) => merit(b) - merit(a));
      return callOf(best);
    });
  });
}
