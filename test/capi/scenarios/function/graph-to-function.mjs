// Which parts of a graph may become a function.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    a = h.placeholder(g, "a"),
    b = h.placeholder(g, "b"),
    first = h.node(g, "NoOp", "first");
  const sum = h.node(g, "AddV2", "sum", [a, b]),
    neg = h.node(g, "Neg", "neg", [sum]),
    late = h.node(g, "Neg", "late", [a], {}, [first]);
  const make = (label, nodes, inputs, outputs, names = null) => {
    const f = c.TF_GraphToFunction(
      g,
      "f",
      0,
      nodes.length,
      nodes.map((n) => n.oper),
      inputs.length,
      inputs,
      outputs.length,
      outputs,
      names,
      null,
      null,
      s,
    );
    log(label, f !== null, h.code());
    return f;
  };
  make("complete", [sum, neg], [a, b], [neg]);
  const cut = make("cut in the middle", [neg], [sum], [neg]);
  make("an input is missing", [sum, neg], [a], [neg]);
  make("a control input is missing", [late], [a], [late]);
  make("an input twice", [neg], [sum, sum], [neg]);
  make("an output outside the body", [sum], [a, b], [neg]);
  make("no such output index", [neg], [sum], [{ oper: neg.oper, index: 3 }]);
  make("one name for two outputs", [sum, neg], [a, b], [sum, neg], ["y", "y"]);
  make("empty body", [], [a], [a, a]);
  const hashed = c.TF_FunctionName(
    c.TF_GraphToFunction(g, "f", 1, 1, [neg.oper], 1, [sum], 1, [neg], null, null, null, s),
  );
  log("hashed name", hashed.startsWith("f_") && hashed.length > 2);
  c.TFE_ContextAddFunction(await h.context(), cut, s);
  log("run the cut", await h.result("f", [h.handle([4])]));
};
