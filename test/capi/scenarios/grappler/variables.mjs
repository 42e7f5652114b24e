// The names that an optimiser is given, and a rewritten graph whose variables are still the session's.
export default async (c, log, h) => {
  const seen = new Set();
  let open = 0;
  const list = (kind, item, status) => {
    const [count, size] = [[0], [0]];
    c[`TF_Get${kind}ListSize`](item, count, size, status);
    const values = h.fill(count[0]);
    c[`TF_Get${kind}List`](item, values, h.fill(count[0], 0), count[0], new Uint8Array(size[0]), size[0], status);
    return values.map(h.text).sort();
  };
  const optimizer = {
    create_func: () => ({ serial: ++open }),
    optimize_func(_, input, item, output, status) {
      seen.add(`fetch ${list("FetchNodes", item, status)}; keep ${list("NodesToPreserve", item, status)}`);
      const bytes = Uint8Array.from(input.data);
      const at = String.fromCharCode(...bytes).indexOf("\x12\x03Cos");
      if (at >= 0) bytes.set(h.utf8("Abs"), at + 2);
      Object.assign(output, { data: bytes, length: bytes.length });
    },
    destroy_func: () => void open--,
  };
  const TF_InitGraph = (params) => {
    params.device_type = "CPU";
    Object.assign(params.optimizer, optimizer);
  };
  await c.TF_LoadPluggableDeviceLibrary(h.plugin({ TF_InitGraph }), h.s);
  const g = c.TF_NewGraph();
  const dtype = { type: c.TF_FLOAT };
  const x = h.placeholder(g, "x", [2]);
  const v = h.node(g, "VarHandleOp", "v", [], { dtype, shape: { shape: [2] } });
  const store = h.node(g, "AssignVariableOp", "store", [v, h.node(g, "Cos", "in", [x])]);
  const read = h.node(g, "ReadVariableOp", "read", [v], { dtype });
  const parts = h.node(g, "Unpack", "parts", [h.node(g, "Cos", "out", [h.node(g, "Neg", "neg", [read])])], { num: 2 });
  const session = await h.session(g);
  log("stored", await h.fetch(session, [], [[x, h.tensor([-2, 3])]], [store]));
  log("read", await h.fetch(session, [parts, { oper: parts.oper, index: 1 }]));
  log("seen", [...seen], "states left", open);
};
