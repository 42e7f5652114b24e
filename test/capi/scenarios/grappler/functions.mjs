// An optimiser plugin does not get to rewrite a plain eager call of a function.
export default async (c, log, h) => {
  const { s } = h;
  function optimize(_state, input, _item, output) {
    // Turns the op Cos into Abs, whose name is as long.
    const bytes = Uint8Array.from(input.data);
    const at = String.fromCharCode(...bytes).indexOf("\x12\x03Cos");
    if (at >= 0) bytes.set(h.utf8("Abs"), at + 2);
    Object.assign(output, { data: bytes, length: bytes.length });
  }
  const TF_InitGraph = (params) => {
    params.device_type = "CPU";
    params.optimizer.optimize_func = optimize;
  };
  await c.TF_LoadPluggableDeviceLibrary(h.plugin({ TF_InitGraph }), s);
  const build = (g, x) => [h.node(g, "Neg", "y", [h.node(g, "Cos", "inner", [h.node(g, "Square", "first", [x])])])];
  c.TFE_ContextAddFunction(await h.context(), h.func("f", [c.TF_FLOAT], build), s);
  log("a plain call", await h.result("f", [h.handle(2)]));
};
