// Packing, lifetimes, and the statuses that a device's callbacks set.
import { customName, registerWrapper } from "../../kit/custom-devices.mjs";

export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const [packer, bare, broken] = [0, 1, 2].map(customName);
  const plain = h.handle([1, 2, 3]);
  const copy = (name) => c.TFE_TensorHandleCopyToDevice(plain, ctx, name, s);
  const pack = (_, _handles, count, status) => {
    log("pack", count);
    return state.wrap(c.TFE_TensorHandleCopySharingTensor(plain, status), status);
  };
  const state = registerWrapper(c, log, h, ctx, packer, { members: { pack } });
  registerWrapper(c, log, h, ctx, bare);
  for (const name of [packer, bare]) {
    const handles = [copy(name), copy(name)];
    const packed = c.TFE_CreatePackedTensorHandle(ctx, handles, [2], s);
    log("packed", h.code(), packed && c.TFE_TensorHandleDeviceName(packed, s));
    for (const handle of [...handles, packed]) c.TFE_DeleteTensorHandle(handle);
  }

  const x = copy(packer);
  const shared = c.TFE_TensorHandleCopySharingTensor(x, s);
  c.TFE_DeleteTensorHandle(x);
  log("live while shared", state.live, await h.read(shared));
  c.TFE_DeleteTensorHandle(shared);
  log("live afterwards", state.live);

  const refuse = (status, code, result) => {
    c.TF_SetStatus(status, code, "refused");
    return result;
  };
  registerWrapper(c, log, h, ctx, broken, {
    members: {
      execute: (_op, _count, _outputs, status) => refuse(status, c.TF_ABORTED),
      copy_tensor_from_device: (_, _handle, _target, status) => refuse(status, c.TF_UNIMPLEMENTED, null),
    },
    methods: { num_dims: (_, status) => refuse(status, c.TF_DATA_LOSS, -1) },
  });
  const y = copy(broken);
  log("made without a shape", h.code());
  log("rank", c.TFE_TensorHandleNumDims(y, s), h.code());
  log("execute", h.execute(h.op("Neg", [y], {}, null)), h.code());
  log("resolve", await c.TFE_TensorHandleResolve(y, s), h.code());
  log("copy", c.TFE_TensorHandleCopyToDevice(y, ctx, h.cpu(0), s), h.code());
};
