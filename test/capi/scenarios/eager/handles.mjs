// What a handle knows without being resolved, and who keeps it alive.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    m = h.handle([
      [1, 2, 3],
      [4, 5, 6],
    ]);
  log(
    "facts",
    c.TFE_TensorHandleDataType(m),
    c.TFE_TensorHandleNumDims(m, s),
    c.TFE_TensorHandleDim(m, 1, s),
    c.TFE_TensorHandleNumElements(m, s),
    h.code(),
  );
  log(
    "device",
    c.TFE_TensorHandleDeviceName(m, s),
    c.TFE_TensorHandleBackingDeviceName(m, s),
    c.TFE_TensorHandleDeviceType(m, s),
    c.TFE_TensorHandleDeviceID(m, s),
  );
  log("bytes", c.TFE_TensorHandleDeviceMemorySize(m, s), h.code());
  const info = c.TFE_TensorHandleTensorDebugInfo(m, s);
  log("on device", c.TFE_TensorDebugInfoOnDeviceNumDims(info), c.TFE_TensorDebugInfoOnDeviceDim(info, 0));
  c.TFE_DeleteTensorDebugInfo(info);
  const copy = c.TFE_TensorHandleCopySharingTensor(m, s),
    op = h.op("Neg", [m]);
  c.TFE_DeleteTensorHandle(m);
  log("the copy outlives the original", await h.read(copy));
  c.TFE_DeleteTensorHandle(copy);
  log("an op keeps its inputs", await h.outcome(op));
  log(
    "from a scalar",
    await h.read(c.TFE_NewTensorHandleFromScalar(c.TF_INT64, BigInt64Array.of(2n ** 60n + 1n), 8, s)),
  );
  const host = c.TFE_AllocateHostTensor(ctx, c.TF_UINT8, [3], 1, s);
  c.TF_TensorData(host).set([7, 8, 9]);
  log("from a host tensor", await h.read(c.TFE_NewTensorHandleFromTensor(ctx, host, s)));

  // These report a null handle through the status.
  log("NumDims", c.TFE_TensorHandleNumDims(null, s), h.code());
  log("Dim", c.TFE_TensorHandleDim(null, 0, s), h.code());
  log("NumElements", c.TFE_TensorHandleNumElements(null, s), h.code());
  log("DeviceName", c.TFE_TensorHandleDeviceName(null, s), h.code());
  log("BackingDeviceName", c.TFE_TensorHandleBackingDeviceName(null, s), h.code());
  log("DeviceType", c.TFE_TensorHandleDeviceType(null, s), h.code());
  log("DeviceID", c.TFE_TensorHandleDeviceID(null, s), h.code());
  log("CopySharingTensor", c.TFE_TensorHandleCopySharingTensor(null, s), h.code());
  log("Resolve", await c.TFE_TensorHandleResolve(null, s), h.code());
};
