// A device that wraps CPU tensors and sees every op placed on it.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    NAME = "/job:localhost/replica:0/task:0/device:CUSTOM:0";
  const unwrap = (t, status) => c.TFE_TensorHandleDevicePointer(t, status).t;
  let live = 0;
  const wrap = (t, status) => {
    const methods = {
      version: c.TFE_CUSTOM_DEVICE_VERSION,
      num_dims: (data, st) => c.TFE_TensorHandleNumDims(data.t, st),
      dim: (data, i, st) => c.TFE_TensorHandleDim(data.t, i, st),
      deallocator: (data) => {
        live--;
        c.TFE_DeleteTensorHandle(data.t);
      },
    };
    live++;
    return c.TFE_NewCustomDeviceTensorHandle(ctx, NAME, c.TFE_TensorHandleDataType(t), { t }, methods, status);
  };
  c.TFE_RegisterCustomDevice(
    ctx,
    {
      version: c.TFE_CUSTOM_DEVICE_VERSION,
      copy_tensor_to_device: (_, t, status, info) => {
        log("copy in", info.tag);
        return wrap(c.TFE_TensorHandleCopySharingTensor(t, status), status);
      },
      copy_tensor_from_device: (_, t, target, status) => {
        log("copy out", target);
        return c.TFE_TensorHandleCopySharingTensor(unwrap(t, status), status);
      },
      execute(op, count, outputs, status) {
        const real = c.TFE_NewOp(ctx, c.TFE_OpGetName(op, status), status);
        const inputs = h.fill(c.TFE_OpGetFlatInputCount(op, status)).map((_, i) => c.TFE_OpGetFlatInput(op, i, status));
        log(
          "execute",
          c.TFE_OpGetName(op, status),
          c.TFE_OpGetDevice(op, status),
          inputs.map((t) => c.TFE_TensorHandleDeviceName(t, status) === NAME),
        );
        c.TFE_OpSetDevice(real, h.cpu(0), status);
        c.TFE_OpAddAttrs(real, c.TFE_OpGetAttrs(op));
        for (const t of inputs)
          c.TFE_OpAddInput(real, c.TFE_TensorHandleDeviceName(t, status) === NAME ? unwrap(t, status) : t, status);
        c.TFE_Execute(real, outputs, count, status);
        if (!h.failed(status)) for (let i = 0; i < count[0]; i++) outputs[i] = wrap(outputs[i], status);
        c.TFE_DeleteOp(real);
      },
      delete_device: (info) => log("delete", info.tag),
    },
    NAME,
    { tag: "mine" },
    s,
  );
  log("registered", h.code(), c.TFE_IsCustomDevice(ctx, NAME), c.TFE_IsCustomDevice(ctx, h.cpu(0)));
  const plain = h.handle([[1, 2, 3]]),
    x = c.TFE_TensorHandleCopyToDevice(plain, ctx, NAME, s);
  log(
    "on the device",
    c.TFE_TensorHandleDeviceName(x, s),
    c.TFE_TensorHandleNumDims(x, s),
    c.TFE_TensorHandleDim(x, 1, s),
    c.TFE_TensorHandleNumElements(x, s),
  );
  const y = h.run("MatMul", [x, plain], { transpose_b: true }, null),
    z = h.run("Neg", [plain], {}, NAME);
  log(
    "placed by an input, placed by name",
    c.TFE_TensorHandleDeviceName(y, s) === NAME,
    c.TFE_TensorHandleDeviceName(z, s) === NAME,
  );
  log("a failure passes through", h.execute(h.op("MatMul", [x, x], {}, NAME)), h.code());
  log("value", await h.read(c.TFE_TensorHandleCopyToDevice(y, ctx, h.cpu(0), s)));
  for (const t of [x, y, z, plain]) c.TFE_DeleteTensorHandle(t);
  log("live tensors", live);
  c.TFE_DeleteContext(ctx);
};
