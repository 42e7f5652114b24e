// Reference variables and Switch/Merge, as graphs from TensorFlow 1 have them.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    flag = h.placeholder(g, "flag", [], c.TF_BOOL),
    start = h.constant(g, "start", [1, 2]);
  const v = h.node(g, "VariableV2", "v", [], { dtype: { type: c.TF_FLOAT }, shape: { shape: [2] } });
  const init = h.node(g, "Assign", "init", [v, start]),
    bump = h.node(g, "AssignAdd", "bump", [v, start]),
    read = h.node(g, "Identity", "read", [v]);
  const ifFalse = h.node(g, "Switch", "switch", [read, flag]),
    ifTrue = { oper: ifFalse.oper, index: 1 };
  const neg = h.node(g, "Neg", "neg", [ifFalse]),
    merge = h.node(g, "Merge", "merge", [[neg, h.node(g, "Square", "square", [ifTrue])]]);
  const session = await h.session(g),
    feed = (value) => [[flag, h.tensor(value, c.TF_BOOL)]];
  log("before init", await h.fetch(session, [read]));
  log("init", await h.fetch(session, [init]), "bump", await h.fetch(session, [bump]));
  for (const value of [false, true])
    log(`flag ${value}`, await h.fetch(session, [merge, { oper: merge.oper, index: 1 }], feed(value)));
  log("the branch not taken", await h.fetch(session, [neg], feed(true)));
  const old = await c.TF_NewDeprecatedSession(h.sessionOptions(), s),
    def = h.written((b) => c.TF_GraphToGraphDef(g, b, s)),
    out = [null];
  c.TF_ExtendGraph(old, def, def.length, s);
  await c.TF_Run(old, null, ["start:0"], [h.tensor([7, 8])], 1, ["init"], out, 1, null, 0, null, s);
  log("by name", h.code(), h.show(out[0]));
  await c.TF_Run(old, null, null, null, 0, ["nope:0"], [null], 1, null, 0, null, s);
  log("no such name", h.code());
  await c.TF_CloseDeprecatedSession(old, s);
  c.TF_DeleteDeprecatedSession(old, s);
};
