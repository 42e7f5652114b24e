// Functions as attributes of If, While and PartitionedCall.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    { TF_FLOAT: F, TF_INT32: I } = c,
    floats = { types: [F] };
  for (const f of [
    h.func("neg", [F], (g, x) => [h.node(g, "Neg", "y", [x])]),
    h.func("square", [F], (g, x) => [h.node(g, "Square", "y", [x])]),
    h.func("more", [I, F], (g, i) => [h.node(g, "Less", "y", [i, h.constant(g, "limit", 4, I)])]),
    h.func("step", [I, F], (g, i, x) => [
      h.node(g, "AddV2", "next", [i, h.constant(g, "one", 1, I)]),
      h.node(g, "AddV2", "twice", [x, x]),
    ]),
  ])
    c.TFE_ContextAddFunction(ctx, f, s);
  const x = h.handle([1, 3]),
    branches = { then_branch: { func: "neg" }, else_branch: { func: "square" }, Tout: floats };
  for (const flag of [true, false]) log(`If ${flag}`, await h.result("If", [h.handle(flag, c.TF_BOOL), [x]], branches));
  for (const start of [0, 9])
    log(
      `While from ${start}`,
      await h.result("While", [[h.handle(start, I), x]], { cond: { func: "more" }, body: { func: "step" } }),
    );
  const call = h.op("PartitionedCall", [[x]], { Tout: floats });
  c.TFE_OpSetAttrFunction(call, "f", c.TFE_NewOp(ctx, "square", s));
  log("PartitionedCall", await h.outcome(call));
  log("an unknown function", await h.result("PartitionedCall", [[x]], { Tout: floats, f: { func: "nope" } }));
};
