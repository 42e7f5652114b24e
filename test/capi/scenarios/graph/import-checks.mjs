// GraphDefs that are written by hand, some of them wrongly.
export default async (c, log, h) => {
  const { s } = h;
  const type = (name, code) => [
    5,
    [
      [1, name],
      [2, [[6, code]]],
    ],
  ];
  const node = (name, op, inputs, ...attrs) => [1, [[1, name], [2, op], ...inputs.map((edge) => [3, edge]), ...attrs]];
  const T = type("T", c.TF_FLOAT);
  const x = node("x", "Placeholder", [], type("dtype", c.TF_FLOAT));
  const attempt = async (label, ...nodes) => {
    const g = c.TF_NewGraph();
    c.TF_GraphImportGraphDef(g, h.buffer(h.encode([x, ...nodes])), c.TF_NewImportGraphDefOptions(), s);
    if (h.failed()) return log(label, "refused", h.code(), h.names(g));
    log(label, await h.fetch(await h.session(g), [h.find(g, "y")], [[h.find(g, "x"), h.tensor(2)]]));
  };
  await attempt("plain", node("y", "Neg", ["x:0"], T));
  await attempt("no type attr", node("y", "Neg", ["x"]));
  await attempt("another type attr", node("y", "Neg", ["x"], type("T", c.TF_INT32)));
  await attempt("an unknown attr", node("y", "Neg", ["x"], T, type("U", c.TF_FLOAT)));
  await attempt("an unknown op", node("y", "Nope", ["x"]));
  await attempt("no op", node("y", "", ["x"]));
  await attempt("too few inputs", node("y", "AddV2", ["x"], T));
  await attempt("too many inputs", node("y", "Neg", ["x", "x"], T));
  await attempt("no such output", node("y", "Neg", ["x:1"], T));
  await attempt("no such node", node("y", "Neg", ["z"], T));
  await attempt("no such control", node("y", "Neg", ["x", "^z"], T));
  await attempt("a control twice", node("y", "Neg", ["x", "^x", "^x"], T));
  await attempt("a control first", node("y", "Neg", ["^x", "x"], T));
  await attempt("itself", node("y", "Neg", ["y"], T));
  await attempt("a cycle", node("y", "Neg", ["z"], T), node("z", "Neg", ["y"], T));
  await attempt("an output of NoOp", node("n", "NoOp", []), node("y", "Neg", ["n"], T));
  await attempt(
    "a wrong count",
    node("y", "AddN", ["x", "x"], T, [
      5,
      [
        [1, "N"],
        [2, [[3, 3]]],
      ],
    ]),
  );
  await attempt("a constant with no value", node("y", "Const", [], type("dtype", c.TF_FLOAT)));
};
