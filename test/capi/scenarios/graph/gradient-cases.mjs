// Prefixes, variables, unknown shapes, second derivatives, and ops that stop a gradient.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const dtype = { dtype: { type: c.TF_FLOAT } };
  const x = h.placeholder(g, "x");
  const feeds = [
    [
      x,
      h.tensor([
        [1, 2],
        [3, 4],
      ]),
    ],
  ];
  const session = await h.session(g);
  const gradient = (y, source, prefix = null) => {
    const out = [null];
    c.TF_AddGradientsWithPrefix(g, prefix, [y], 1, [source], 1, null, s, out);
    return h.failed() ? h.code() : out[0];
  };
  const scopeOf = (output) => (output.oper ? c.TF_OperationName(output.oper).split("/")[0] : output);
  const cube = h.node(g, "Mul", "cube", [h.node(g, "Square", "square", [x]), x]);
  const mean = h.node(g, "Mean", "mean", [cube, h.constant(g, "axis", 1, c.TF_INT32)]);
  const slope = gradient(cube, x);
  log("unknown shapes", await h.fetch(session, [slope, gradient(mean, x)], feeds));
  log(
    "scopes",
    [null, "mine", "mine", "cube"].map((prefix) => scopeOf(gradient(cube, x, prefix))),
  );
  log("of itself", await h.fetch(session, [gradient(x, x)], feeds));
  const stopped = h.node(g, "StopGradient", "stopped", [x]);
  log("partly stopped", await h.fetch(session, [gradient(h.node(g, "Mul", "partly", [x, stopped]), x)], feeds));
  log("wholly stopped", gradient(stopped, x).oper);

  const v = h.node(g, "VariableV2", "v", [], { ...dtype, shape: { shape: [] } });
  const loss = h.node(g, "Square", "loss", [h.node(g, "Sub", "error", [v, h.constant(g, "goal", 3)])]);
  const step = h.node(g, "ApplyGradientDescent", "step", [v, h.constant(g, "rate", 0.25), gradient(loss, v)]);
  await h.fetch(session, [h.node(g, "Assign", "init", [v, h.constant(g, "start", 7)])]);
  for (let round = 0; round < 2; round++)
    log("training", await h.fetch(session, [], [], [step]), await h.fetch(session, [v]));

  // This comes last, since libtensorflow runs nothing of a graph that has an op with no kernel.
  h.defineOp("Opaque", { inputs: ["x: float"], outputs: ["y: float"] });
  log("no rule", gradient(h.node(g, "Opaque", "opaque", [x]), x));
};
