// An op definition from spec strings, and the checks that graphs then apply.
export default async (c, log, h) => {
  const { s } = h;
  const builder = c.TF_NewOpDefinitionBuilder("Blend");
  for (const spec of ["parts: N * T", "weight: float"]) c.TF_OpDefinitionBuilderAddInput(builder, spec);
  for (const spec of ["blend: T", "count: int64"]) c.TF_OpDefinitionBuilderAddOutput(builder, spec);
  for (const spec of [
    "N: int >= 2",
    "T: {float, int32}",
    "mode: {'fast', 'exact'} = 'exact'",
    "sizes: list(int) = [1, 2]",
  ])
    c.TF_OpDefinitionBuilderAddAttr(builder, spec);
  c.TF_OpDefinitionBuilderSetIsStateful(builder, true);
  c.TF_OpDefinitionBuilderSetIsCommutative(builder, true);
  c.TF_OpDefinitionBuilderSetShapeInferenceFunction(builder, (ctx, status) =>
    c.TF_ShapeInferenceContextSetUnknownShape(ctx, status),
  );
  c.TF_RegisterOpDefinition(builder, s);
  log("registered", h.code(), c.TF_OpIsStateful("Blend", s));
  const g = c.TF_NewGraph(),
    def = h.written((b) => c.TF_GraphGetOpDef(g, "Blend", b, s));
  log("inputs", h.texts(def, 2, 1), h.texts(def, 2, 4), h.texts(def, 2, 5), h.pick(def, 2, 3));
  log(
    "attrs",
    h.texts(def, 4, 1),
    h.texts(def, 4, 2),
    h.pick(def, 4, 6),
    h.texts(def, 4, 3, 2),
    h.texts(def, 4, 7, 1, 2),
    "commutative",
    h.pick(def, 18),
  );
  const f = h.placeholder(g, "f"),
    d = h.placeholder(g, "d", null, c.TF_DOUBLE),
    ok = h.node(g, "Blend", "ok", [[f, f], f]),
    sizes = [0, 0];
  c.TF_OperationGetAttrIntList(ok.oper, "sizes", sizes, 2, s);
  log(
    "node",
    c.TF_OperationOutputType(ok),
    c.TF_OperationOutputType({ oper: ok.oper, index: 1 }),
    h.shape(g, ok),
    sizes,
  );
  log("too few parts", h.node(g, "Blend", "n", [[f], f]), h.code());
  log("dtype not allowed", h.node(g, "Blend", "n", [[d, d], f]), h.code());
  log("string not allowed", h.node(g, "Blend", "n", [[f, f], f], { mode: "slow" }), h.code());
  await h.context();
  log("no kernel", await h.result("Blend", [[h.handle(1), h.handle(2)], h.handle(3)]));
};
