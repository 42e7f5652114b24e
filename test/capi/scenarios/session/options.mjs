// Configs, targets, devices, run options and metadata.
export default async (c, log, h) => {
  const { s } = h;
  const config = h.taken(c.TF_CreateConfig(0, 1, 2));
  log(
    "config",
    h.texts(config, 1, 1),
    h.pick(config, 1, 2),
    h.pick(config, 5),
    h.pick(config, 6, 4),
    h.pick(config, 10, 3, 5),
  );
  log("run options", h.taken(c.TF_CreateRunOptions(1)), h.taken(c.TF_CreateRunOptions(0)));
  const options = c.TF_NewSessionOptions();
  c.TF_SetConfig(options, Uint8Array.of(255, 255), 2, s);
  log("garbage", h.code());
  c.TF_SetConfig(options, config, config.length, s);
  const g = c.TF_NewGraph();
  const session = await c.TF_NewSession(g, options, s);
  c.TF_SetTarget(options, "nowhere");
  log("another target", await c.TF_NewSession(g, options, s), h.code());
  c.TF_DeleteSessionOptions(options);
  const devices = c.TF_SessionListDevices(session, s);
  log("devices", c.TF_DeviceListName(devices, 1, s));
  log("an empty graph", await h.fetch(session, []));

  const x = h.placeholder(g, "x");
  const y = h.node(g, "Neg", "y", [x]);
  c.TF_SetRequestedDevice(g, y.oper, "/device:CPU:1");
  c.TF_ExtendSession(session, s);
  log("extended", h.code());
  const run = async (runOptions, metadata) => {
    const out = [null];
    await c.TF_SessionRun(session, runOptions, [x], [h.tensor(2)], 1, [y], out, 1, null, 0, metadata, s);
    return [h.code(), h.show(out[0])];
  };
  const [traced, plain] = [c.TF_NewBuffer(), c.TF_NewBuffer()];
  log("traced", await run(c.TF_CreateRunOptions(1), traced), h.texts(h.taken(traced), 1, 1, 2, 1).includes("y"));
  log("untraced", await run(null, plain), h.pick(h.taken(plain), 1, 1).length);
  log("metadata that is not empty", await run(null, h.buffer(Uint8Array.of(1))));
  log("garbage options", await run(h.buffer(Uint8Array.of(255, 255)), null));
  log("fetching a feed", await h.fetch(session, [x], [[x, h.tensor(2)]]));
  log("no such output", await h.fetch(session, [{ oper: y.oper, index: 1 }], [[x, h.tensor(2)]]));
  const far = h.node(g, "Neg", "far", [x]);
  c.TF_SetRequestedDevice(g, far.oper, "/device:CPU:7");
  log("no such device", await h.fetch(session, [far], [[x, h.tensor(2)]]));
};
