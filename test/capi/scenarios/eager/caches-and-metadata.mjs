// Clearing the caches restarts seeded random ops, and keeps variables. Plain ops leave no run metadata.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const attrs = { dtype: { type: c.TF_FLOAT }, seed: 1, seed2: 2 };
  const draw = () => h.result("RandomUniform", [h.handle([3], c.TF_INT32)], attrs);
  const v = h.variable("v", c.TF_FLOAT, []);
  h.run("AssignVariableOp", [v, h.handle(4)]);
  const first = await draw();
  log("a second draw differs", first !== (await draw()));
  c.TFE_ContextClearCaches(ctx);
  log("the first comes again", first === (await draw()));
  c.TFE_ContextStartStep(ctx);
  c.TFE_ContextEndStep(ctx);
  log("the variable stays", await h.result("ReadVariableOp", [v], { dtype: attrs.dtype }));

  for (const feature of ["RunMetadata", "GraphCollection"]) {
    c[`TFE_ContextEnable${feature}`](ctx);
    h.run("Neg", [h.handle(1)]);
    c[`TFE_ContextDisable${feature}`](ctx);
    const buffer = c.TF_NewBuffer();
    await c.TFE_ContextExportRunMetadata(ctx, buffer, s);
    log(feature, h.code(), buffer.length);
  }
  await c.TFE_ContextExportRunMetadata(ctx, h.buffer("full"), s);
  log("into a buffer that is in use", h.code());
};
