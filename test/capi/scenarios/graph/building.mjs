// What else finishing an operation takes and refuses, and what a graph says of itself.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const F = { type: c.TF_FLOAT };
  const x = h.placeholder(g, "x", [2]);
  const attempt = (label, type, ...args) =>
    log(label, h.node(g, type, label.replaceAll(" ", "_"), ...args) !== null, h.code());
  attempt("an undeclared attr", "Neg", [x], { extra: 1 });
  attempt("a hint", "Neg", [x], { _extra: 1 });
  attempt("T as inferred", "Neg", [x], { T: F });
  attempt("T against the input", "Neg", [x], { T: { type: c.TF_INT32 } });
  attempt("one input where a list goes", "AddN", [x]);
  attempt("an empty list", "AddN", [[]], { T: F });
  attempt("N against the list", "AddN", [[x, x]], { N: 3 });
  attempt("a null input", "Neg", [{ oper: null, index: 0 }]);
  attempt("a choice not allowed", "MirrorPad", [x, h.constant(g, "pad", [[1, 1]], c.TF_INT32)], { mode: "WRAP" });
  attempt("assigning a value", "Assign", [x, x]);
  const twice = c.TF_NewOperation(g, "LeakyRelu", "twice");
  c.TF_AddInput(twice, x);
  for (const alpha of [0.5, 0.25]) c.TF_SetAttrFloat(twice, "alpha", alpha);
  log("two values", c.TF_FinishOperation(twice, s), h.code());

  const v = h.node(g, "VariableV2", "v", [], { dtype: F, shape: { shape: [2] } });
  const assign = h.node(g, "Assign", "assign", [v, x]);
  const read = h.node(g, "Identity", "read", [v]);
  log(
    "references",
    [v, assign, read].map((o) => c.TF_OperationOutputType(o)),
    [assign, { ...assign, index: 1 }, read].map((i) => c.TF_OperationInputType(i)),
  );
  const handle = h.node(g, "VarHandleOp", "handle", [], { dtype: F, shape: { shape: [3] } });
  attempt("assigning another shape", "AssignVariableOp", [handle, x]);
  log("no handle data", c.TF_GetHandleShapeAndType(g, x));
  const sum = h.node(g, "Sum", "sum", [x, h.constant(g, "axis", 0, c.TF_INT32)]);
  log("the OpDef's names", c.TF_OperationInputListLength(sum.oper, "reduction_indices", s), h.code());
  log("more consumers than room", c.TF_OperationOutputConsumers(x, h.fill(1), 1));

  const definition = h.written((b) => c.TF_GraphGetOpDef(g, "Neg", b, s));
  log("OpDef", h.texts(definition, 1), h.texts(definition, 2, 1));
  h.written((b) => c.TF_GraphGetOpDef(g, "Nope", b, s));
  log("no such OpDef", h.code());
  log(
    "versions",
    h.written((b) => c.TF_GraphVersions(g, b, s)),
  );
  const length = [0];
  const text = c.TF_GraphDebugString(g, length);
  log("as text", text.includes('name: "assign"'), text.includes('op: "VariableV2"'), length[0] === text.length);

  const builder = c.TF_NewOpDefinitionBuilder("Shapeless");
  c.TF_OpDefinitionBuilderAddOutput(builder, "y: float");
  c.TF_RegisterOpDefinition(builder, s);
  attempt("no shape function", "Shapeless");
  c.TF_SetRequireShapeInferenceFns(g, 0);
  attempt("none required", "Shapeless");
};
