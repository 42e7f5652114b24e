// Handles on several CPUs.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context({ cpus: 2 });
  const x = h.handle([1, 2]);
  const where = (handle) => [c.TFE_TensorHandleDeviceName(handle, s), c.TFE_TensorHandleDeviceID(handle, s)];
  const copy = c.TFE_TensorHandleCopyToDevice(x, ctx, h.cpu(1), s);
  log("copied", h.code(), ...where(copy), await h.read(copy));
  log("by short name", ...where(c.TFE_TensorHandleCopyToDevice(copy, ctx, "CPU:0", s)));
  log("to a missing device", c.TFE_TensorHandleCopyToDevice(x, ctx, h.cpu(2), s), h.code());
  log("a null handle", c.TFE_TensorHandleCopyToDevice(null, ctx, h.cpu(0), s), h.code());
  c.TFE_TensorHandleGetStatus(copy, s);
  log("status", h.code());
  log("pointer of null", c.TFE_TensorHandleDevicePointer(null, s), h.code());
  log("size of null", c.TFE_TensorHandleDeviceMemorySize(null, s), h.code());

  const freed = [];
  const wrap = (device) => {
    const free = (_, length, tag) => freed.push(`${length} ${tag.device}`);
    const data = Int32Array.of(7, 8);
    return c.TFE_NewTensorHandleFromDeviceMemory(ctx, device, c.TF_INT32, [2], 1, data, 8, free, { device }, s);
  };
  const wrapped = wrap(h.cpu(1));
  log("from device memory", h.code(), ...where(wrapped), await h.read(wrapped));
  c.TFE_DeleteTensorHandle(wrapped);
  log("on a missing device", wrap(h.cpu(5)), h.code(), freed);

  const pack = (...handles) => c.TFE_CreatePackedTensorHandle(ctx, handles, [handles.length], s);
  const packed = pack(x, copy);
  log("packed", h.code(), c.TFE_TensorHandleDataType(packed), c.TFE_TensorHandleDim(packed, 0, s));
  log("its device", ...where(packed), c.TFE_TensorHandleDeviceType(packed, s));
  log("resolved", await h.read(packed));
  log("as an input", await h.result("Neg", [packed]));
  log(
    "as an input on the other",
    await h.outcome(h.op("Neg", [pack(x, h.execute(h.op("Neg", [x], {}, h.cpu(1)))[0])], {}, h.cpu(1))),
  );
  log("from one device", ...where(pack(copy, copy)));
  log("of nothing", pack(), h.code());
};
