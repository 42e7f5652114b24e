// Targets run for their effects, and each session has its own variables.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    dtype = { dtype: { type: c.TF_INT32 } },
    one = h.constant(g, "one", 1, c.TF_INT32);
  const v = h.node(g, "VarHandleOp", "v", [], { ...dtype, shape: { shape: [] }, shared_name: "v" });
  const init = h.node(g, "AssignVariableOp", "init", [v, one]),
    bump = h.node(g, "AssignAddVariableOp", "bump", [v, one]);
  const read = h.node(g, "ReadVariableOp", "read", [v], dtype),
    after = h.node(g, "ReadVariableOp", "after", [v], dtype, [bump]);
  const first = await h.session(g),
    second = await h.session(g);
  log("before init", await h.fetch(first, [read]));
  log("init", await h.fetch(first, [], [], [init]));
  log("a target named twice runs once", await h.fetch(first, [], [], [bump, bump]), await h.fetch(first, [read]));
  log("a control input runs first", await h.fetch(first, [after]));
  log("another session", await h.fetch(second, [read]));
  const devices = c.TF_SessionListDevices(first, s);
  log(
    "devices",
    h.fill(c.TF_DeviceListCount(devices)).map((_, i) => c.TF_DeviceListName(devices, i, s)),
  );
};
