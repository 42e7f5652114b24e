// The shape and type behind a resource handle reach the ops that read it.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    dtype = { dtype: { type: c.TF_FLOAT } };
  const read = (name, resource, attrs = dtype) => h.shape(g, h.node(g, "ReadVariableOp", name, [resource], attrs));
  const v = h.node(g, "VarHandleOp", "v", [], { ...dtype, shape: { shape: [2, -1] } });
  log("the handle itself", h.shape(g, v));
  log("read", read("r1", v));
  log("through Identity", read("r2", h.node(g, "Identity", "alias", [v])));
  log("as int32", read("r3", v, { dtype: { type: c.TF_INT32 } }));
  const data = h.taken(c.TF_GetHandleShapeAndType(g, v));
  log("HandleData", h.pick(data, 1), h.pick(data, 2, 1, 2, 1), h.pick(data, 2, 2));
  const copied = h.placeholder(g, "copied", [], c.TF_RESOURCE),
    told = h.placeholder(g, "told", [], c.TF_RESOURCE);
  log("a bare handle", read("r4", copied));
  c.TF_SetHandleShapeAndType(g, copied, data, data.length, s);
  log("TF_SetHandleShapeAndType", h.code(), read("r5", copied));
  c.TF_GraphSetOutputHandleShapesAndTypes(g, told, 1, [[5, 6, 7]], [3], [c.TF_FLOAT], s);
  log("TF_GraphSetOutputHandleShapesAndTypes", h.code(), read("r6", told));
};
