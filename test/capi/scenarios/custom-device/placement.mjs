// Where an op runs when its inputs, its resources and its request disagree.
import { customName, registerWrapper } from "../../kit/custom-devices.mjs";

export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const [first, second, shy] = [0, 1, 2].map(customName);
  const quiet = { delete_device() {} };
  const shall_pin_to_this_device = (op, status) => c.TFE_OpGetName(op, status) !== "Neg";
  registerWrapper(c, log, h, ctx, first, { members: quiet });
  registerWrapper(c, log, h, ctx, second, { members: quiet });
  registerWrapper(c, log, h, ctx, shy, { members: { ...quiet, shall_pin_to_this_device } });
  const plain = h.handle([1, 2]);
  const [x, y, z] = [first, second, shy].map((name) => c.TFE_TensorHandleCopyToDevice(plain, ctx, name, s));
  const where = (what, ...op) => {
    const outputs = h.execute(h.op(...op));
    log(what, h.code(), outputs?.map((output) => c.TFE_TensorHandleDeviceName(output, s)) ?? null);
    return outputs?.[0];
  };
  where("two custom devices", "AddV2", [x, y], {}, null);
  where("two custom devices, one asked for", "AddV2", [x, y], {}, first);
  where("the CPU is asked for", "Neg", [x], {}, h.cpu(0));
  where("a device declines", "Neg", [z], {}, null);
  where("a device accepts", "Abs", [z], {}, null);
  where("shapes go there too", "Shape", [x], {}, null);

  const attrs = { dtype: { type: c.TF_FLOAT }, shape: { shape: [2] } };
  const held = where("a variable there", "VarHandleOp", [], { ...attrs, shared_name: "there" }, first);
  where("its resource wins", "AssignVariableOp", [held, plain], {}, h.cpu(0));
  log("value", await h.read(where("read", "ReadVariableOp", [held], { dtype: attrs.dtype }, null)));
  const local = where("a variable here", "VarHandleOp", [], { ...attrs, shared_name: "here" }, h.cpu(0));
  where("so does a physical one", "AssignVariableOp", [local, x], {}, null);
  const moved = c.TFE_TensorHandleCopyToDevice(x, ctx, second, s);
  log("from one to another", h.code(), c.TFE_TensorHandleDeviceName(moved, s));
  log(
    "names",
    c.TFE_TensorHandleBackingDeviceName(x, s),
    c.TFE_TensorHandleDeviceType(y, s),
    c.TFE_TensorHandleDeviceID(y, s),
  );
};
