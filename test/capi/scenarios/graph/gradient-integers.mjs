// Unlike a tape, TF_AddGradients follows integers.
export default async (c, log, h) => {
  const { s } = h;
  const I = c.TF_INT32;
  const differentiate = async (label, build) => {
    const g = c.TF_NewGraph();
    const x = h.placeholder(g, "x", [], I);
    const slope = [null];
    c.TF_AddGradients(g, [build(g, x)], 1, [x], 1, null, s, slope);
    if (h.failed() || slope[0].oper === null) return log(label, h.code());
    log(label, await h.fetch(await h.session(g), slope, [[x, h.tensor(3, I)]]));
  };
  await differentiate("itself", (_, x) => x);
  await differentiate("a product", (g, x) => h.node(g, "Mul", "y", [h.node(g, "Square", "square", [x]), x]));
  await differentiate("a difference", (g, x) => h.node(g, "Sub", "y", [h.constant(g, "c", [1, 2], I), x]));
  await differentiate("AddN", (g, x) => h.node(g, "AddN", "y", [[x, x, h.node(g, "Neg", "minus", [x])]]));
  await differentiate("a cast", (g, x) => h.node(g, "Cast", "y", [x], { DstT: { type: c.TF_FLOAT } }));
  await differentiate("an axis", (g, x) => h.node(g, "Sum", "y", [h.constant(g, "c", [[[[1, 2]]]]), x]));
  await differentiate("a comparison", (g, x) => h.node(g, "Less", "y", [x, x]));
  await differentiate("a shape", (g, x) => h.node(g, "Mul", "y", [x, h.node(g, "Size", "size", [x])]));
};
