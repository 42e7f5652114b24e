// Counting references, reading functions back, calls between them, and run metadata.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const unary = (name, type) => h.func(name, [c.TF_FLOAT], (g, x) => [h.node(g, type, "y", [x])]);
  const add = (f) => {
    c.TFE_ContextAddFunction(ctx, f, s);
    return h.code();
  };
  const remove = (name) => {
    c.TFE_ContextRemoveFunction(ctx, name, s);
    return [h.code(), c.TFE_ContextHasFunction(ctx, name)];
  };
  const x = h.handle([1, -2]);
  log("add", add(unary("f", "Neg")), add(unary("f", "Neg")), add(unary("f", "Abs")), add(unary("Neg", "Abs")));
  log(
    "definition",
    h.texts(
      h.written((b) => c.TFE_ContextGetFunctionDef(ctx, "f", b, s)),
      3,
      2,
    ),
    h.code(),
  );
  log("function", c.TF_FunctionName(c.TFE_ContextGetFunction(ctx, "f", s)), h.code());
  log("debug info", h.written((b) => c.TFE_ContextGetGraphDebugInfo(ctx, "f", b, s)).length, h.code());
  h.written((b) => c.TFE_ContextGetFunctionDef(ctx, "nope", b, s));
  log("no definition", h.code());
  h.written((b) => c.TFE_ContextGetGraphDebugInfo(ctx, "nope", b, s));
  log("no debug info", h.code());
  log("no function", c.TFE_ContextGetFunction(ctx, "nope", s), h.code());
  const outer = h.func("outer", [c.TF_FLOAT], (g, input) => {
    c.TF_GraphCopyFunction(g, unary("f", "Neg"), null, s);
    return [h.node(g, "Square", "y", [h.node(g, "f", "call", [input])]), h.find(g, "call")];
  });
  log("a call inside", add(outer), await h.result("outer", [x]));
  const op = h.op("f", [x]);
  c.TFE_OpReset(op, "outer", null, s);
  c.TFE_OpAddInput(op, x, s);
  log("reset to a function", await h.outcome(op));
  log("remove", remove("f"), remove("f"), remove("f"));
  log("another body under the name", add(unary("f", "Abs")), await h.result("f", [x]));

  const graphs = async () => {
    const buffer = c.TF_NewBuffer();
    await c.TFE_ContextExportRunMetadata(ctx, buffer, s);
    return h.pick(h.taken(buffer), 4).map((entry) => h.texts(entry, 2, 1, 2).includes("Abs"));
  };
  add(unary("collected", "Abs"));
  c.TFE_ContextEnableGraphCollection(ctx);
  await h.result("collected", [x]);
  log("collected", await graphs(), await graphs());
  c.TFE_ContextDisableGraphCollection(ctx);
  await h.result("collected", [x]);
  log("no longer", await graphs());
};
