// Eager calls with too much, too little, or the wrong kind of thing.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context({ cpus: 2 });
  const [F, I] = [c.TF_FLOAT, c.TF_INT32];
  const [x, i] = [h.handle([1, 2]), h.handle(0, I)];
  const attempt = async (label, name, inputs, attrs) => log(label, await h.result(name, inputs, attrs));
  await attempt("too few inputs", "AddV2", [x]);
  await attempt("mixed dtypes", "AddV2", [x, i]);
  await attempt("a mixed list", "AddN", [[x, i]]);
  await attempt("no kernel for the dtype", "Sqrt", [i]);
  await attempt("a bool sum", "AddV2", [h.handle(1, c.TF_BOOL), h.handle(1, c.TF_BOOL)]);
  await attempt("an attr below its minimum", "Split", [i, x], { num_split: 0 });
  await attempt("a choice that is not one", "MirrorPad", [x, h.handle([[1, 1]], I)], { mode: "WRAP" });
  await attempt("a constant", "Const", [], { dtype: { type: F }, value: { tensor: h.tensor([3]) } });
  await attempt("a placeholder", "Placeholder", [], { dtype: { type: F } });
  await attempt("no op", "NoOp");
  await attempt("an empty result", "Fill", [h.handle([0, 3], I), h.handle(1)]);
  await attempt("division by zero", "FloorDiv", [i, i]);
  await attempt("an index out of range", "GatherV2", [x, h.handle(5, I), i]);
  await attempt("an assertion", "Assert", [h.handle(0, c.TF_BOOL), [x]]);
  await attempt("not finite", "CheckNumerics", [h.handle(Number.NaN)], { message: "x" });
  await attempt("several shapes", "ShapeN", [[x, x]]);
  await attempt("a cast from a string", "Cast", [h.handle("1", c.TF_STRING)], { DstT: { type: F } });

  const v = h.variable("v", F, [2]);
  const dtype = (type) => ({ dtype: { type } });
  await attempt("adding before a value", "AssignAddVariableOp", [v, x], dtype(F));
  await attempt("gathering before a value", "ResourceGather", [v, i], dtype(F));
  await attempt("scattering before a value", "ResourceScatterAdd", [v, i, h.handle(1)]);
  await attempt("assigning", "AssignVariableOp", [v, x], dtype(F));
  await attempt("reading another dtype", "ReadVariableOp", [v], dtype(I));
  await attempt("reading no resource", "ReadVariableOp", [x], dtype(F));
  await attempt("its shape", "VariableShape", [v]);
  const alias = h.run("Identity", [v]);
  await attempt("through an identity", "ReadVariableOp", [alias], dtype(F));
  log("from the other CPU", await h.outcome(h.op("ReadVariableOp", [v], dtype(F), h.cpu(1))));
  for (const name of ["CPU:1", "/device:CPU:1", "", "CPU:2", "junk"]) {
    const copy = c.TFE_TensorHandleCopyToDevice(x, ctx, name, s);
    log(`copied to "${name}"`, h.failed() ? h.code() : c.TFE_TensorHandleDeviceName(copy, s));
  }
};
