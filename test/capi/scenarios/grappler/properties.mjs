// What an optimiser can ask about a graph, and what happens when it fails.
export default async (c, log, h) => {
  const { s } = h;
  const seen = new Set();
  let isFailing = false;
  function inspect(input, item, status) {
    const properties = c.TF_NewGraphProperties(item);
    const describe = (side, name) => {
      const count = [0];
      c[`TF_Get${side}PropertiesListSize`](properties, name, count, status);
      const buffers = h.fill(count[0]).map(() => c.TF_NewBuffer());
      c[`TF_Get${side}PropertiesList`](properties, name, buffers, count[0], status);
      const show = (bytes) =>
        `${h.pick(bytes, 1)} [${h.pick(bytes, 2, 2, 1).map((size) => Math.max(size, -1))}] unknown ${h.pick(bytes, 2, 3).length} value ${h.pick(bytes, 3).length}`;
      return `${side} ${name}: ${buffers.map(h.taken).map(show).join("; ")}`;
    };
    seen.add(`before inference ${describe("Output", "y")}`);
    c.TF_InferStatically(properties, true, false, true, true, status);
    for (const name of ["y", "k", "absent"]) for (const side of ["Input", "Output"]) seen.add(describe(side, name));
    c.TF_DeleteGraphProperties(properties);
    const doubting = c.TF_NewGraphProperties(item);
    const buffers = [c.TF_NewBuffer()];
    c.TF_InferStatically(doubting, false, false, false, false, status);
    c.TF_GetOutputPropertiesList(doubting, "x", buffers, 1, status);
    seen.add(`a feed that may be anything ${h.pick(h.taken(buffers[0]), 2, 3)}`);
    c.TF_GetFetchNodesList(item, [null], [0], 1, new Uint8Array(1), 0, status);
    seen.add(`no room ${h.code(status)}`);
    const library = c.TF_NewFunctionLibraryDefinition(input, status);
    seen.add(
      `op ${h.texts(
        h.written((buffer) => c.TF_LookUpOpDef(library, "Cos", buffer, status)),
        2,
        1,
      )}`,
    );
    c.TF_DeleteFunctionLibraryDefinition(library);
  }
  function optimize(_, input, item, output, status) {
    if (isFailing) return c.TF_SetStatus(status, c.TF_INTERNAL, "no");
    inspect(input, item, status);
    Object.assign(output, { data: Uint8Array.from(input.data), length: input.length });
  }
  const load = (device_type, optimize_func) => {
    const TF_InitGraph = (params) =>
      void Object.assign(params, { device_type }, { optimizer: Object.assign(params.optimizer, { optimize_func }) });
    return c.TF_LoadPluggableDeviceLibrary(h.plugin({ TF_InitGraph }), s);
  };
  c.TF_DeletePluggableDeviceLibraryHandle(await load("CPU", optimize));
  await load("ABACUS", () => void seen.add("an absent device's optimiser ran"));
  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x", [-1, 2]);
  const y = h.node(g, "Mul", "y", [h.node(g, "Neg", "b", [h.node(g, "Abs", "a", [x])]), h.constant(g, "k", [2, 3])]);
  const feeds = [[x, h.tensor([[1, 2]])]];
  log("result", await h.fetch(await h.session(g), [y], feeds));
  for (const line of seen) log(line);
  isFailing = true;
  log("when it fails", await h.fetch(await h.session(g), [y], feeds));

  c.TF_GraphCopyFunction(
    g,
    h.func("same", [c.TF_FLOAT], (_, a) => [a]),
    null,
    s,
  );
  const library = c.TF_NewFunctionLibraryDefinition(
    h.buffer(h.written((buffer) => c.TF_GraphToGraphDef(g, buffer, s))),
    s,
  );
  for (const name of ["same", "absent"])
    log(
      name,
      h.texts(
        h.written((buffer) => c.TF_LookUpOpDef(library, name, buffer, s)),
        2,
        1,
      ),
      h.code(),
    );
  log("not a GraphDef", c.TF_NewFunctionLibraryDefinition(h.buffer(Uint8Array.of(255)), s), h.code());
};
