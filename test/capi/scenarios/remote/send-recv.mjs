// Send and Recv between two local devices meet by key, first in, first out.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context({ cpus: 2 }),
    devices = c.TFE_ContextListDevices(ctx, s);
  const sender = h
    .fill(c.TF_DeviceListCount(devices))
    .findIndex((_, i) => c.TF_DeviceListName(devices, i, s) === h.cpu(0));
  const incarnation = BigInt.asIntN(64, c.TF_DeviceListIncarnation(devices, sender, s));
  const keyed = (op, name, sendersIncarnation) => {
    c.TFE_OpSetAttrString(op, "tensor_name", name, name.length);
    c.TFE_OpSetAttrInt(op, "send_device_incarnation", sendersIncarnation);
    return op;
  };
  const ends = { send_device: h.cpu(0), recv_device: h.cpu(1) };
  const send = (name, value, i = incarnation) => {
    h.execute(keyed(h.op("Send", [h.handle(value)], ends), name, i));
    return h.code();
  };
  const recv = (name, i = incarnation) =>
    h.execute(keyed(h.op("Recv", [], { ...ends, tensor_type: { type: c.TF_FLOAT } }, h.cpu(1)), name, i))[0];
  log("Send does not wait", send("a", [1, 2]), send("b", 3), send("a", 4), send("a", 5, incarnation ^ 1n));
  const first = recv("b");
  log("by name", await h.read(first), c.TFE_TensorHandleDeviceName(first, s));
  log("the incarnation is part of the key", await h.read(recv("a", incarnation ^ 1n)));
  log("in order", await h.read(recv("a")), await h.read(recv("a")));
};
