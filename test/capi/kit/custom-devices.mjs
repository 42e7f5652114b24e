export const customName = (index) => `/job:localhost/replica:0/task:0/device:CUSTOM:${index}`;

/** Registers a device that wraps CPU handles and logs its calls. `members` and `methods` replace its own. */
export function registerWrapper(c, log, h, ctx, name, { members = {}, methods = {} } = {}) {
  const tag = name.split("/device:").at(-1);
  const isMine = (handle, status) => c.TFE_TensorHandleDeviceName(handle, status) === name;
  const unwrap = (handle, status) => c.TFE_TensorHandleDevicePointer(handle, status).inner;
  const state = { live: 0, unwrap };
  state.wrap = (inner, status) => {
    state.live++;
    const all = {
      version: c.TFE_CUSTOM_DEVICE_VERSION,
      num_dims: (data, st) => c.TFE_TensorHandleNumDims(data.inner, st),
      dim: (data, index, st) => c.TFE_TensorHandleDim(data.inner, index, st),
      deallocator(data) {
        state.live--;
        c.TFE_DeleteTensorHandle(data.inner);
      },
      ...methods,
    };
    return c.TFE_NewCustomDeviceTensorHandle(ctx, name, c.TFE_TensorHandleDataType(inner), { inner }, all, status);
  };
  const device = {
    version: c.TFE_CUSTOM_DEVICE_VERSION,
    copy_tensor_to_device(_, handle, status) {
      log("copy in", tag, c.TFE_TensorHandleDeviceName(handle, status));
      return state.wrap(c.TFE_TensorHandleCopySharingTensor(handle, status), status);
    },
    copy_tensor_from_device(_, handle, target, status) {
      log("copy out", tag, target);
      return c.TFE_TensorHandleCopySharingTensor(unwrap(handle, status), status);
    },
    execute(op, count, outputs, status) {
      const inputs = h.fill(c.TFE_OpGetFlatInputCount(op, status)).map((_, at) => c.TFE_OpGetFlatInput(op, at, status));
      const own = inputs.map((input) => isMine(input, status));
      log("execute", tag, c.TFE_OpGetName(op, status), c.TFE_OpGetDevice(op, status), own);
      const real = c.TFE_NewOp(ctx, c.TFE_OpGetName(op, status), status);
      c.TFE_OpSetDevice(real, h.cpu(0), status);
      c.TFE_OpAddAttrs(real, c.TFE_OpGetAttrs(op));
      for (const [at, input] of inputs.entries())
        c.TFE_OpAddInput(real, own[at] ? unwrap(input, status) : input, status);
      c.TFE_Execute(real, outputs, count, status);
      if (!h.failed(status)) for (let at = 0; at < count[0]; at++) outputs[at] = state.wrap(outputs[at], status);
      c.TFE_DeleteOp(real);
    },
    delete_device: () => log("delete", tag),
    ...members,
  };
  c.TFE_RegisterCustomDevice(ctx, device, name, {}, h.s);
  return state;
}
