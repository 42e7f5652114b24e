// Clearing attrs, full types, edges to later nodes, and edits after a run.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const a = h.constant(g, "a", 2);
  const y = h.node(g, "Neg", "y", [a], { _hint: 1 });
  c.TF_ClearAttr(g, y.oper, "_hint", s);
  log("cleared", h.code(), c.TF_OperationGetNumAttrs(y.oper));
  c.TF_SetAttr(g, y.oper, "_hint", h.buffer(Uint8Array.of(255, 255)), s);
  log("garbage", h.code());
  c.TF_SetFullType(g, a.oper, h.buffer(h.encode([[1, 3]])));
  log(
    "full type",
    h.pick(
      h.written((b) => c.TF_OperationToNodeDef(a.oper, b, s)),
      7,
      1,
    ),
  );

  const live = c.TF_NewGraph();
  const first = h.constant(live, "first", 2);
  const neg = h.node(live, "Neg", "neg", [first]);
  c.TF_UpdateEdge(live, h.constant(live, "later", 5), neg, s);
  const session = await h.session(live);
  log("reads a later node", h.code(), await h.fetch(session, [neg]));
  c.TF_UpdateEdge(live, first, neg, s);
  log("after a run", h.code(), await h.fetch(session, [neg]), await h.fetch(await h.session(live), [neg]));
  c.TF_UpdateEdge(live, { oper: first.oper, index: 1 }, neg, s);
  log("no such output", h.code());

  const I = c.TF_INT32;
  const n = h.constant(g, "n", 0, I);
  const loop = h.node(g, "While", "loop", [[n]], { cond: { func: "more" }, body: { func: "step" } });
  c.TF_AddWhileInputHack(g, a, loop.oper, s);
  log("before T has room", h.code());
  const types = [I, c.TF_FLOAT].map((type) => [6, type]);
  c.TF_SetAttr(g, loop.oper, "T", h.buffer(h.encode([[1, types]])), s);
  c.TF_AddWhileInputHack(g, a, loop.oper, s);
  log("another loop input", h.code(), h.label(c.TF_OperationInput({ oper: loop.oper, index: 1 })));
  c.TF_AddWhileInputHack(g, a, y.oper, s);
  log("not a loop", h.code());
};
