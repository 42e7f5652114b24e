// Control outputs, state in a body, and the names that a definition gets.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const g = c.TF_NewGraph();
  const handle = h.placeholder(g, "My/Handle", [], c.TF_RESOURCE);
  const amount = h.placeholder(g, "9amount");
  const bump = h.node(g, "AssignAddVariableOp", "bump", [handle, amount]);
  const same = h.node(g, "Identity", "amount", [amount]);
  const make = (name, controls, names = null) =>
    c.TF_GraphToFunctionWithControlOutputs(
      g,
      name,
      0,
      -1,
      null,
      2,
      [handle, amount],
      2,
      [same, same],
      null,
      controls.length,
      controls,
      names,
      null,
      null,
      s,
    );
  const f = make("bumps", [bump.oper], ["effect"]);
  const def = h.written((b) => c.TF_FunctionToFunctionDef(f, b, s));
  log(
    "names",
    h.texts(def, 1, 2, 1),
    h.texts(def, 1, 3, 1),
    h.texts(def, 3, 1),
    h.texts(def, 1, 20),
    h.texts(def, 6, 2),
  );
  log("stateful", h.pick(def, 1, 17));
  log("one control name twice", make("twice", [bump.oper, same.oper], ["a", "a"]), h.code());
  const length = [0];
  const text = c.TF_FunctionDebugString(f, length);
  log(
    "as text",
    text.trim().split("\n")[0],
    text.includes("bump = AssignAddVariableOp[dtype=float](my_handle, amount_1)"),
    length[0] === text.length,
  );
  const v = h.variable("v", c.TF_FLOAT, []);
  await h.result("AssignVariableOp", [v, h.handle(1)]);
  for (const each of [f, make("quiet", [])]) {
    c.TFE_ContextAddFunction(ctx, each, s);
    await h.result(c.TF_FunctionName(each), [v, h.handle(2)]);
    log(c.TF_FunctionName(each), await h.result("ReadVariableOp", [v], { dtype: { type: c.TF_FLOAT } }));
  }
};
