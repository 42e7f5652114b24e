// Several results, type attrs, and what is refused in each kind of context.
export default async (c, log, h) => {
  const { s } = h;
  log("the default implementation", c.TF_CreateFunction("f", s), h.code());
  c.TF_SetTracingImplementation("nope", s);
  log("an unknown one", h.code());
  c.TF_SetTracingImplementation("graphdef", s);
  const tracing = c.TF_CreateFunction("both", s);
  const x = c.TF_AddFunctionParameter(tracing, c.TF_FLOAT, { num_dims: 1, dim_sizes: [2] }, s);
  const op = c.TF_NewAbstractOp(tracing);
  const attempt = (label, name, ...args) => {
    c[name](...args, s);
    log(label, h.code());
  };
  attempt("a name before a type", "TF_AbstractOpSetOpName", op, "cast");
  c.TF_AbstractOpSetOpType(op, "Cast", s);
  attempt("an attr before a name", "TF_AbstractOpSetAttrType", op, "DstT", c.TF_INT32);
  c.TF_AbstractOpSetOpName(op, "cast", s);
  attempt("a second name", "TF_AbstractOpSetOpName", op, "again");
  attempt("a second type", "TF_AbstractOpSetOpType", op, "Neg");
  c.TF_AbstractOpSetAttrType(op, "DstT", c.TF_INT32, s);
  const results = c.TF_NewOutputList();
  c.TF_OutputListSetNumOutputs(results, 1, s);
  const input = c.TF_CreateAbstractTensorFromEagerTensor(h.handle([1.5, 2.5]), s);
  attempt("an eager input", "TF_ExecuteOperation", op, 1, [input], results);
  attempt("a traced one", "TF_ExecuteOperation", op, 1, [x], results);
  c.TF_OutputListPushBack(results, x, s);
  const f = c.TF_FinalizeFunction(tracing, results, s);
  log("traced", h.code(), c.TF_OutputListNumOutputs(results));
  const other = c.TF_CreateFunction("other", s);
  attempt("registering while tracing", "TF_ExecutionContextRegisterFunction", other, f);
  c.TF_DeleteExecutionContext(other);

  const eager = await c.TF_NewEagerExecutionContext(c.TFE_NewContextOptions(), s);
  c.TF_ExecutionContextRegisterFunction(eager, f, s);
  c.TF_DeleteAbstractFunction(f);
  attempt("finalizing an eager context", "TF_FinalizeFunction", eager, results);
  const call = c.TF_NewAbstractOp(eager);
  attempt("an unknown op", "TF_AbstractOpSetOpType", call, "Nope");
  c.TF_AbstractOpSetOpType(call, "both", s);
  attempt("naming an eager op", "TF_AbstractOpSetOpName", call, "name");
  const outputs = c.TF_NewOutputList();
  c.TF_OutputListSetNumOutputs(outputs, 2, s);
  attempt("the call", "TF_ExecuteOperation", call, 1, [input], outputs);
  for (const position of [0, 1]) {
    const output = c.TF_OutputListGet(outputs, position);
    log("output", await h.read(c.TF_AbstractTensorGetEagerTensor(output, s)));
    c.TF_DeleteAbstractTensor(output);
  }
  c.TF_DeleteOutputList(outputs);
};
