// What a context can be told after it is made.
export default async (c, log, h) => {
  const { s } = h;
  const options = c.TFE_NewContextOptions();
  c.TFE_ContextOptionsSetConfig(options, Uint8Array.of(255, 255), 2, s);
  log("not a ConfigProto", h.code());
  c.TFE_ContextOptionsSetDevicePlacementPolicy(options, c.TFE_DEVICE_PLACEMENT_WARN);
  log("policy from options", c.TFE_ContextGetDevicePlacementPolicy(await c.TFE_NewContext(options, s)));
  const ctx = await h.context();
  log("default policy", c.TFE_ContextGetDevicePlacementPolicy(ctx));

  const x = h.handle([1, 2]);
  const negateOn = (device) => h.outcome(h.op("Neg", [x], {}, device));
  log("a missing device", await negateOn(h.cpu(1)));
  c.TFE_ContextSetSoftDevicePlacement(ctx, 1, s);
  log("with soft placement", h.code(), await negateOn(h.cpu(1)));
  c.TFE_ContextSetSoftDevicePlacement(ctx, 0, s);
  log("without it", h.code(), await negateOn(h.cpu(1)));

  c.TFE_SetLogicalCpuDevices(ctx, 3, "/job:localhost/replica:0/task:0", s);
  const list = c.TFE_ContextListDevices(ctx, s);
  const names = h.fill(c.TF_DeviceListCount(list)).map((_, i) => c.TF_DeviceListName(list, i, s));
  log("logical CPUs", h.code(), names.filter((name) => name.includes("CPU")).sort());
  log("they have memory", c.TF_DeviceListMemoryBytes(list, 0, s) > 0);

  c.TFE_ContextSetThreadLocalDevicePlacementPolicy(ctx, c.TFE_DEVICE_PLACEMENT_EXPLICIT);
  log("policy", c.TFE_ContextGetDevicePlacementPolicy(ctx));
  c.TFE_ContextSetRunEagerOpAsFunction(ctx, 1, s);
  log("ops as functions", h.code(), await negateOn(h.cpu(0)));
  const executed = h.written((b) => c.TFE_GetExecutedOpNames(ctx, b, s));
  log("executed op names", h.code(), executed);
};
