// In a partial run an effect happens once, however many stages wait for it, and the targets have run by the end.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const dtype = { dtype: { type: c.TF_FLOAT } };
  const v = h.node(g, "VarHandleOp", "v", [], { ...dtype, shape: { shape: [] }, shared_name: "v" });
  const [a, b, flag] = [h.placeholder(g, "a"), h.placeholder(g, "b"), h.placeholder(g, "flag", [], c.TF_BOOL)];
  const init = h.node(g, "AssignVariableOp", "init", [v, h.constant(g, "zero", 0)]);
  const bump = h.node(g, "AssignAddVariableOp", "bump", [v, a]);
  const target = h.node(g, "AssignAddVariableOp", "target", [v, b]);
  const first = h.node(g, "Neg", "first", [a], {}, [bump]);
  const choice = h.node(g, "Switch", "switch", [first, flag], {}, [bump]);
  const second = h.node(g, "Merge", "second", [[h.node(g, "Square", "square", [choice]), { ...choice, index: 1 }]]);
  const read = h.node(g, "ReadVariableOp", "read", [v], dtype);
  const session = await h.session(g);
  await h.fetch(session, [], [], [init]);
  const handle = [null];
  c.TF_SessionPRunSetup(session, [a, b, flag], 3, [first, second], 2, [target.oper], 1, handle, s);
  const stage = async (feeds, values, fetches) => {
    const out = h.fill(fetches.length);
    await c.TF_SessionPRun(session, handle[0], feeds, values, feeds.length, fetches, out, out.length, null, 0, s);
    log("stage", h.code(), out.map(h.show));
  };
  await stage([a], [h.tensor(3)], [first]);
  await stage([flag], [h.tensor(false, c.TF_BOOL)], [second]);
  await stage([b], [h.tensor(10)], []);
  log("the variable", await h.fetch(session, [read]));
};
