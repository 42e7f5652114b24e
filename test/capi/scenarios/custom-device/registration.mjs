// Which names a custom device may have, and who deletes it.
import { customName, registerWrapper } from "../../kit/custom-devices.mjs";

export default async (c, log, h) => {
  const ctx = await h.context();
  const count = () => c.TF_DeviceListCount(c.TFE_ContextListDevices(ctx, h.s));
  const before = count();
  for (const name of ["/device:CUSTOM:0", "not a name", h.cpu(0), customName(0), customName(0)]) {
    registerWrapper(c, log, h, ctx, name);
    log("register", name, h.code(), c.TFE_IsCustomDevice(ctx, name));
  }
  log("listed", count() - before);
  const methods = { version: c.TFE_CUSTOM_DEVICE_VERSION, num_dims: () => 0, dim: () => 0, deallocator() {} };
  const stray = c.TFE_NewCustomDeviceTensorHandle(ctx, customName(7), c.TF_FLOAT, {}, methods, h.s);
  log("a handle of no device", stray, h.code());
  c.TFE_DeleteContext(ctx);
};
