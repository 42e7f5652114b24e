// Nodes at the edge of what a graph takes, and what a session makes of them.
export default async (c, log, h) => {
  const { s } = h;
  const attempt = async (label, build) => {
    const g = c.TF_NewGraph();
    const y = build(g, h.constant(g, "x", [1, 2]));
    if (h.failed()) return log(label, "refused", h.code());
    const session = await c.TF_NewSession(g, h.sessionOptions(), s);
    log(label, h.shape(g, y), await h.fetch(session, [y]));
  };
  for (const name of ["a b", "_hidden", "a/b.c-d", "x/y"])
    await attempt(`named "${name}"`, (g, x) => h.node(g, "Neg", name, [x]));
  await attempt("an attr that the op lacks", (g, x) => h.node(g, "Neg", "y", [x], { extra: 1 }));
  await attempt("a hint", (g, x) => h.node(g, "Neg", "y", [x], { _extra: 1 }));
  await attempt("an output that is not there", (g, x) => h.node(g, "Neg", "y", [{ oper: x.oper, index: 1 }]));
  await attempt("an empty list", (g) => h.node(g, "AddN", "y", [[]]));
  await attempt("a list of one", (g, x) => h.node(g, "AddN", "y", [[x]]));
  await attempt("one tensor for a list", (g, x) => h.node(g, "AddN", "y", [x]));
  await attempt("a list for one tensor", (g, x) => h.node(g, "Neg", "y", [[x]]));
  await attempt("a dtype that is not allowed", (g) => h.node(g, "Neg", "y", [h.constant(g, "t", "a", c.TF_STRING)]));
  await attempt("a default", (g, x) => h.node(g, "PlaceholderWithDefault", "y", [x], { shape: { shape: [-1] } }));
  await attempt("a dead output", (g, x) => h.node(g, "Switch", "y", [x, h.constant(g, "yes", 1, c.TF_BOOL)]));
  for (const device of ["/cpu:0", "/device:CPU:7", "/job:far", "nonsense"]) {
    await attempt(`on ${device}`, (g, x) => {
      const y = h.node(g, "Neg", "y", [x]);
      c.TF_SetRequestedDevice(g, y.oper, device);
      return y;
    });
  }

  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x", [2]);
  const y = h.node(g, "Neg", "y", [x]);
  const session = await h.session(g);
  const feed = (...args) => [x, h.tensor(...args)];
  log("fetched twice", await h.fetch(session, [y, y], [feed([1, 2])]));
  log("fed twice", await h.fetch(session, [y], [feed([1, 2]), feed([3, 4])]));
  log("fed another shape", await h.fetch(session, [y], [feed([1, 2, 3])]));
  log("fed another dtype", await h.fetch(session, [y], [feed([1, 2], c.TF_INT32)]));
  log("fed and fetched", await h.fetch(session, [x], [feed([1, 2])]));
  log("fed and a target", await h.fetch(session, [], [feed([1, 2])], [x]));

  const open = h.node(g, "PlaceholderWithDefault", "open", [h.constant(g, "default", [1, 2])], {
    shape: { shape: [-1] },
  });
  const slope = [null];
  c.TF_AddGradients(
    g,
    [h.node(g, "Mean", "mean", [open, h.constant(g, "axis", 0, c.TF_INT32)])],
    1,
    [open],
    1,
    null,
    s,
    slope,
  );
  log(
    "a default, replaced",
    await h.fetch(session, slope),
    await h.fetch(session, slope, [[open, h.tensor([1, 2, 3, 4])]]),
  );
};
