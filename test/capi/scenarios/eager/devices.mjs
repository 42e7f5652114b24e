// The device list, and indexes outside it.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context({ cpus: 2 }),
    list = c.TFE_ContextListDevices(ctx, s),
    count = c.TF_DeviceListCount(list);
  const cpus = h
    .fill(count)
    .map((_, i) => i)
    .filter((i) => c.TF_DeviceListType(list, i, s) === "CPU");
  log(
    "CPUs",
    cpus.map((i) => c.TF_DeviceListName(list, i, s)),
    h.code(),
  );
  const incarnations = cpus.map((i) => c.TF_DeviceListIncarnation(list, i, s));
  log("incarnations", typeof incarnations[0], !incarnations.includes(0n), incarnations[0] !== incarnations[1]);
  log("stable", c.TF_DeviceListIncarnation(c.TFE_ContextListDevices(ctx, s), cpus[0], s) === incarnations[0]);
  for (const [label, index] of [
    ["past the end", count],
    ["negative", -1],
  ]) {
    log(`name ${label}`, c.TF_DeviceListName(list, index, s), h.code());
    log(`type ${label}`, c.TF_DeviceListType(list, index, s), h.code());
    log(`memory ${label}`, c.TF_DeviceListMemoryBytes(list, index, s), h.code());
    log(`incarnation ${label}`, c.TF_DeviceListIncarnation(list, index, s), h.code());
  }
  c.TF_DeleteDeviceList(list);
  log("address space", h.text(h.written((b) => c.TFE_HostAddressSpace(ctx, b))));
  log("context id without a cluster", c.TFE_GetContextId(ctx));
  c.TFE_DeleteContext(ctx);
};
