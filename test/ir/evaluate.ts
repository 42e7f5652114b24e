import {
  axis,
  type Backend,
  callExpander,
  kernelBuffer,
  load,
  nextId,
  parameter,
  Scalar,
  TRUE,
} from "@eagerflow/core/ir";

export type Precision = "float32" | "float64";

/** `formula` at each row of `columns`. Calls are expanded first, so that no backend can substitute its own. */
export async function evaluate(
  backend: Backend,
  dtype: Precision,
  formula: (...values: Scalar[]) => Scalar,
  columns: number[][],
): Promise<number[]> {
  const { length } = columns[0];
  const position = axis(parameter("int32", 0, length));
  const inputs = columns.map((_, slot) => kernelBuffer(nextId(), slot, dtype, "read"));
  const output = kernelBuffer(nextId(), inputs.length, dtype, "write");
  const result = formula(...inputs.map((input) => new Scalar(load(input, TRUE, [position]))));
  const program = backend.compile({
    kind: "map",
    buffers: [...inputs, output],
    parameterWords: 1,
    axes: [position],
    rowAxes: [],
    stores: [{ buffer: output, index: position, value: callExpander()(result.convert(dtype).expression) }],
  });
  const Floats = dtype === "float32" ? Float32Array : Float64Array;
  const buffers = [
    ...columns.map((column) => backend.upload(dtype, new Floats(column))),
    backend.allocate(dtype, length),
  ];
  backend.launch(program, buffers, Uint32Array.of(length));
  const data = await backend.read(buffers[inputs.length]);
  for (const buffer of buffers) backend.free(buffer);
  return [...(data as Float64Array)];
}
