// TFE_OpReset reuses an op object: new name, no inputs, no attributes.
export default async (c, log, h) => {
  const { s } = h;
  await h.context({ cpus: 2 });
  const x = h.handle([
      [1, 2],
      [3, 4],
    ]),
    op = h.op("MatMul", [x, x], { transpose_a: true });
  const execute = async (label, ...inputs) => {
    const out = [null];
    for (const input of inputs) c.TFE_OpAddInput(op, input, s);
    c.TFE_Execute(op, out, [1], s);
    log(label, h.code(), await h.read(out[0]), c.TFE_TensorHandleDeviceName(out[0], s));
  };
  await execute("first use");
  c.TFE_OpReset(op, "MatMul", h.cpu(0), s);
  log("reset", h.code(), c.TFE_OpGetFlatInputCount(op, s));
  await execute("transpose_a is forgotten", x, x);
  c.TFE_OpReset(op, "Neg", h.cpu(1), s);
  log("renamed", h.code(), c.TFE_OpGetName(op, s), c.TFE_OpGetDevice(op, s));
  await execute("T is inferred again", h.handle([5], c.TF_INT64));
  c.TFE_OpReset(op, "Neg", null, s);
  log("null device", h.code(), c.TFE_OpGetDevice(op, s));
  c.TFE_OpReset(op, "Neg", "not a device", s);
  log("malformed device", h.code());
  c.TFE_OpReset(op, "NoSuchOp", null, s);
  log("unknown op", h.code());
  c.TFE_DeleteOp(op);
};
