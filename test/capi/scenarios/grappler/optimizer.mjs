// A graph optimiser plugin sees the fetches and shapes, and the graph it gives back is the one that runs.
export default async (c, log, h) => {
  const { s } = h;
  const seen = new Set();
  const list = (kind, item, status) => {
    const count = [0],
      size = [0];
    c[`TF_Get${kind}ListSize`](item, count, size, status);
    const values = h.fill(count[0]);
    c[`TF_Get${kind}List`](item, values, h.fill(count[0], 0), count[0], new Uint8Array(size[0]), size[0], status);
    return values.map((bytes) => h.text(bytes).split(":")[0]).sort();
  };
  function optimize(state, input, item, output, status) {
    const properties = c.TF_NewGraphProperties(item),
      count = [0],
      buffers = [c.TF_NewBuffer()];
    c.TF_InferStatically(properties, true, false, false, false, status);
    c.TF_GetOutputPropertiesListSize(properties, "y", count, status);
    c.TF_GetOutputPropertiesList(properties, "y", buffers, 1, status);
    c.TF_DeleteGraphProperties(properties);
    const y = h.taken(buffers[0]);
    seen.add(
      `${state.name}; fetch ${list("FetchNodes", item, status)}; keep ${list("NodesToPreserve", item, status)}; y has ${count} of type ${h.pick(y, 1)}, shape ${h.pick(y, 2, 2, 1)}`,
    );
    // Turns the op Cos into Abs, whose name is as long.
    const bytes = Uint8Array.from(input.data),
      at = String.fromCharCode(...bytes).indexOf("\x12\x03Cos");
    if (at >= 0) bytes.set(h.utf8("Abs"), at + 2);
    Object.assign(output, { data: bytes, length: bytes.length });
  }
  const path = h.plugin({
    TF_InitGraph(params) {
      params.device_type = "CPU";
      Object.assign(params.optimizer, {
        create_func: () => ({ name: "mine" }),
        optimize_func: optimize,
        destroy_func() {},
      });
    },
  });
  log("loaded", (await c.TF_LoadPluggableDeviceLibrary(path, s)) !== null, h.code());
  const g = c.TF_NewGraph(),
    x = h.placeholder(g, "x", [2]);
  const y = h.node(g, "Mul", "y", [h.node(g, "Cos", "inner", [x]), h.constant(g, "k", [[1], [10], [100]])]);
  log("result", await h.fetch(await h.session(g), [y], [[x, h.tensor([-2, 3])]]));
  log("seen", [...seen]);
  log("the caller's graph is untouched", c.TF_OperationOpType(h.find(g, "inner").oper));
};
