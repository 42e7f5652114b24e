// A partial run does not repeat what comes after a branch or a loop.
export default async (c, log, h) => {
  const { s } = h;
  let calls = 0;
  h.defineOp("Counted", { inputs: ["x: float"], outputs: ["y: float"], stateful: true });
  h.defineKernel("Counted", {
    compute(_, ctx) {
      calls++;
      c.TF_SetOutput(ctx, 0, h.kernelInput(ctx, 0), c.TF_NewStatus());
    },
  });
  const stages = async (label, build) => {
    calls = 0;
    const g = c.TF_NewGraph();
    const [x, y] = ["x", "y"].map((name) => h.placeholder(g, name, []));
    const [first, shared] = build(g, x);
    const second = h.node(g, "AddV2", "second", [shared, y]);
    const [session, handle] = [await h.session(g), [null]];
    c.TF_SessionPRunSetup(session, [x, y], 2, [first, second], 2, null, 0, handle, s);
    const stage = async (feed, value, fetch) => {
      const results = [null];
      await c.TF_SessionPRun(session, handle[0], [feed], [h.tensor(value)], 1, [fetch], results, 1, null, 0, s);
      return h.failed() ? h.code() : h.show(results[0]);
    };
    log(label, await stage(x, 3, first), await stage(y, 10, second), calls);
  };
  const branch = (g, x) => {
    const { oper } = h.node(g, "Switch", "switch", [x, h.node(g, "Less", "less", [h.constant(g, "zero", 0), x])]);
    const taken = h.node(g, "Counted", "taken", [{ oper, index: 1 }]);
    return h.node(g, "Merge", "merge", [[h.node(g, "Neg", "skipped", [{ oper, index: 0 }]), taken]]);
  };
  const after = (g, value) => h.fill(2, h.node(g, "Counted", "after", [value]));
  await stages("after a branch", (g, x) => after(g, branch(g, x)));
  await stages("after a loop", (g, x) => {
    const params = c.TF_NewWhile(g, [x], 1, s);
    const { cond_graph: cond, body_graph: body } = params;
    params.cond_output = h.node(cond, "Less", "less", [params.cond_inputs[0], h.constant(cond, "limit", 5)]);
    const counted = h.node(body, "Counted", "inside", params.body_inputs);
    params.body_outputs[0] = h.node(body, "AddV2", "next", [counted, h.constant(body, "one", 1)]);
    params.name = "loop";
    const outputs = [null];
    c.TF_FinishWhile(params, s, outputs);
    return after(g, outputs[0]);
  });
};
