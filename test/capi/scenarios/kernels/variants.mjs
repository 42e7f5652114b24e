// Kernels that add lists and zero them, element by element, through their own callbacks.
export default async (c, log, h) => {
  h.defineOp("AddLists", { inputs: ["lists: N * variant"], outputs: ["sum: variant"], attrs: ["N: int"] });
  h.defineOp("ZeroList", { inputs: ["list: variant"], outputs: ["zeros: variant"] });
  const add = (_, a, b, out) => {
    const others = h.values(b);
    h.store(
      out,
      Float32Array.from(h.values(a), (value, i) => 10 * value + others[i]),
    );
  };
  const zero = (_, input, out) =>
    h.store(
      out,
      Float32Array.from(h.values(input), () => -1),
    );
  h.defineKernel("AddLists", { compute: (_, ctx) => c.TF_AddNVariant(ctx, add, c.TF_NewStatus()) });
  h.defineKernel("ZeroList", { compute: (_, ctx) => c.TF_ZerosLikeVariant(ctx, zero, c.TF_NewStatus()) });
  await h.context();
  const shape = h.handle([2], c.TF_INT32);
  const list = (rows) => h.run("TensorListFromTensor", [h.handle(rows), shape]);
  const stacked = (handle) => h.result("TensorListStack", [handle, shape], { element_dtype: { type: c.TF_FLOAT } });
  const [a, b] = [
    list([
      [1, 2],
      [3, 4],
    ]),
    list([
      [5, 6],
      [7, 8],
    ]),
  ];
  log("one", await stacked(h.run("AddLists", [[a]])));
  log("two", await stacked(h.run("AddLists", [[a, b]])));
  log("zeros", await stacked(h.run("ZeroList", [a])));
  log("different lengths", h.execute(h.op("AddLists", [[a, list([[1, 2]])]])), h.code());
};
