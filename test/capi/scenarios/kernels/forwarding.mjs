// When a kernel is given its input's memory for an output.
export default async (c, log, h) => {
  let compute;
  h.defineOp("Reuses", { inputs: ["x: float"], outputs: ["y: float"] });
  h.defineKernel("Reuses", { compute: (_, ctx) => compute(ctx, c.TF_NewStatus()) });
  await h.context();

  const reuse = (size) => (ctx, status) => {
    const from = [9];
    const y = c.TF_ForwardInputOrAllocateOutput(ctx, [0], 1, 0, [size], 1, from, status);
    log("forwarded", from, from[0] === 0 && h.show(y));
    h.store(y, new Float32Array(size).fill(7));
    c.TF_DeleteTensor(y);
  };
  for (const [label, size, isDropped] of [
    ["kept", 2, false],
    ["dropped", 2, true],
    ["another size", 3, true],
  ]) {
    compute = reuse(size);
    const x = h.run("Neg", [h.handle([1, 2])]);
    const op = h.op("Reuses", [x]);
    if (isDropped) c.TFE_DeleteTensorHandle(x);
    log(label, await h.outcome(op));
  }
  compute = reuse(2);
  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x", [2]);
  const y = h.node(g, "Reuses", "y", [h.node(g, "Neg", "minus", [x])]);
  log("in a session", await h.fetch(await h.session(g), [y], [[x, h.tensor([1, 2])]]));
};
