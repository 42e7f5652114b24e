// A resource variable from creation to destruction.
export default async (c, log, h) => {
  const { s } = h;
  await h.context();
  const dtype = { dtype: { type: c.TF_FLOAT } },
    v = h.variable("v", c.TF_FLOAT, [2]);
  log(
    "handle",
    h.typeName(c.TFE_TensorHandleDataType(v)),
    c.TFE_TensorHandleNumDims(v, s),
    c.TFE_TensorHandleDeviceName(v, s),
  );
  log("initialised", await h.result("VarIsInitializedOp", [v]));
  log("read too early", await h.result("ReadVariableOp", [v], dtype));
  log("assign", await h.result("AssignVariableOp", [v, h.handle([1, 2])]));
  const before = h.run("ReadVariableOp", [v], dtype);
  log("add", await h.result("AssignAddVariableOp", [v, h.handle([10, 10])]));
  log("read", await h.result("ReadVariableOp", [v], dtype), "an earlier read", await h.read(before));
  log("read as int32", await h.result("ReadVariableOp", [v], { dtype: { type: c.TF_INT32 } }));
  log("add of another shape", await h.result("AssignAddVariableOp", [v, h.handle([1, 2, 3])]));
  log("destroy", await h.result("DestroyResourceOp", [v]));
  log("read after destroy", await h.result("ReadVariableOp", [v], dtype));
  log("destroy again", await h.result("DestroyResourceOp", [v], { ignore_lookup_error: false }));
  log("destroy again, ignoring", await h.result("DestroyResourceOp", [v], { ignore_lookup_error: true }));
};
