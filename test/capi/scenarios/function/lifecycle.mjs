// Add, call and remove a function.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    x = h.handle([1, 2]),
    y = h.handle([10, 20]);
  const f = h.func("sum_diff", [c.TF_FLOAT, c.TF_FLOAT], (g, a, b) => [
    h.node(g, "AddV2", "sum", [a, b]),
    h.node(g, "Sub", "diff", [a, b]),
  ]);
  log(
    "before",
    c.TF_FunctionName(f),
    c.TFE_ContextHasFunction(ctx, "sum_diff"),
    c.TFE_NewOp(ctx, "sum_diff", s),
    h.code(),
  );
  c.TFE_ContextAddFunction(ctx, f, s);
  c.TF_DeleteFunction(f);
  log("added", h.code(), c.TFE_ContextHasFunction(ctx, "sum_diff"), c.TFE_ContextHasFunction(ctx, "AddV2"));
  log("call", await h.result("sum_diff", [x, y]));
  log("other shapes", await h.result("sum_diff", [h.handle([[1], [2]]), h.handle(3)]));
  log("a failure inside", await h.result("sum_diff", [x, h.handle([1, 2, 3])]));
  log("wrong dtype", await h.result("sum_diff", [x, h.handle([1, 2], c.TF_INT32)]));
  log("too few arguments", await h.result("sum_diff", [x]));
  c.TFE_ContextRemoveFunction(ctx, "sum_diff", s);
  log("removed", h.code(), c.TFE_ContextHasFunction(ctx, "sum_diff"), c.TFE_NewOp(ctx, "sum_diff", s), h.code());
  c.TFE_ContextRemoveFunction(ctx, "sum_diff", s);
  log("removed twice", h.code());
};
