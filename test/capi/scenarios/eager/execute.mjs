// The op builder from start to end, and the count of results.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await c.TFE_NewContext(c.TFE_NewContextOptions(), s),
    m = h.handle([
      [1, 2],
      [3, 4],
    ]);
  const matmul = () => {
    const op = c.TFE_NewOp(ctx, "MatMul", s);
    c.TFE_OpSetDevice(op, h.cpu(0), s);
    c.TFE_OpAddInput(op, m, s);
    c.TFE_OpAddInput(op, m, s);
    return op;
  };
  const op = matmul(),
    retvals = [null, null, null],
    count = [3];
  log(
    "op",
    c.TFE_OpGetName(op, s),
    c.TFE_OpGetContext(op, s) === ctx,
    c.TFE_OpGetDevice(op, s),
    c.TFE_OpGetFlatInputCount(op, s),
  );
  log("input 1", await h.read(c.TFE_OpGetFlatInput(op, 1, s)));
  c.TFE_Execute(op, retvals, count, s);
  log("room for three", h.code(), count, retvals.slice(1));
  log("shape before any wait", c.TFE_TensorHandleNumDims(retvals[0], s), c.TFE_TensorHandleDim(retvals[0], 0, s));
  log("product", await h.read(retvals[0]), c.TFE_TensorHandleDeviceName(retvals[0], s));
  c.TFE_DeleteOp(op);
  c.TFE_Execute(matmul(), [], [0], s);
  log("room for none", h.code());
  c.TFE_DeleteContext(ctx);
};
