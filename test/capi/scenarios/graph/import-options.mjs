// Unique names, devices, control dependencies, colocation, and what importing refuses.
export default async (c, log, h) => {
  const { s } = h;
  const source = c.TF_NewGraph();
  const gate = h.node(source, "NoOp", "gate");
  const k = h.constant(source, "k", [1, 2]);
  h.node(source, "Neg", "y", [k], { _class: { strings: ["loc:@k"] } }, [gate]);
  const def = h.buffer(h.written((b) => c.TF_GraphToGraphDef(source, b, s)));
  const g = c.TF_NewGraph();
  const outer = h.node(g, "NoOp", "outer");
  const whole = h.constant(g, "whole", 1, c.TF_INT32);
  const describe = (name) => {
    const node = h.written((b) => c.TF_OperationToNodeDef(c.TF_GraphOperationByName(g, name), b, s));
    const colocation = h.pick(node, 5).filter((entry) => h.texts(entry, 1)[0] === "_class");
    return `${name}(${h.texts(node, 3).map((edge) => edge.replace(":0", ""))})${h.texts(node, 4)} ${colocation.flatMap((entry) => h.texts(entry, 2, 1, 2))}`;
  };
  const attempt = (label, settings, definition = def) => {
    const options = c.TF_NewImportGraphDefOptions();
    const before = h.names(g);
    for (const [name, ...args] of settings) c[`TF_ImportGraphDefOptions${name}`](options, ...args);
    c.TF_GraphImportGraphDef(g, definition, options, s);
    log(
      label,
      h.code(),
      h
        .names(g)
        .filter((name) => !before.includes(name))
        .map(describe),
    );
  };
  attempt("a default device", [["SetDefaultDevice", "/device:CPU:0"]]);
  attempt("unique names", [["SetUniquifyNames", 1]]);
  attempt("a dependency", [
    ["SetPrefix", "p/"],
    ["AddControlDependency", outer.oper],
  ]);
  attempt("a unique prefix", [
    ["SetPrefix", "p"],
    ["SetUniquifyPrefix", 1],
    ["RemapControlDependency", "gate", outer.oper],
  ]);
  attempt("a bad prefix", [["SetPrefix", "a b"]]);
  attempt("mapped to another dtype", [
    ["SetPrefix", "q"],
    ["AddInputMapping", "k", 0, whole],
  ]);
  attempt("no such tensor", [
    ["SetPrefix", "q"],
    ["AddReturnOutput", "k", 1],
  ]);
  attempt("no such node", [
    ["SetPrefix", "q"],
    ["AddReturnOperation", "nope"],
  ]);

  const node = (name, op, inputs = [], attrs = []) => [
    1,
    [
      [1, name],
      [2, op],
      ...inputs.map((input) => [3, input]),
      ...attrs.map(([key, value]) => [
        5,
        [
          [1, key],
          [2, value],
        ],
      ]),
    ],
  ];
  const of = (...fields) => h.buffer(h.encode(fields));
  const T = [["T", [[6, c.TF_FLOAT]]]];
  const hint = ["_output_shapes", [[1, [[7, [[2, [[1, 5]]]]]]]]];
  attempt(
    "in any order",
    [],
    of(node("b", "Neg", ["a"], T), node("a", "Placeholder", [], [["dtype", [[6, 1]]], hint])),
  );
  log("a shape hint", h.shape(g, h.find(g, "b")), c.TF_OperationGetNumAttrs(h.find(g, "a").oper));
  attempt("garbage", [], h.buffer(Uint8Array.of(255, 255)));
  attempt("an unknown op", [], of(node("fine", "NoOp"), node("c", "Nope")));
  attempt("an unknown input", [], of(node("c", "Neg", ["a"], T)));
  attempt("a cycle", [], of(node("c", "Neg", ["d"], T), node("d", "Neg", ["c"], T)));
  attempt("one name twice", [], of(node("c", "NoOp"), node("c", "NoOp")));
  attempt("a bad name", [], of(node("_c", "NoOp")));
  attempt("a missing attr", [], of(node("c", "Placeholder")));
  attempt(
    "too new",
    [],
    of(node("c", "NoOp"), [
      4,
      [
        [1, 9999],
        [2, 9999],
      ],
    ]),
  );
  const lonely = of(node("c", "NoOp", [], [["_class", [[1, [[2, "loc:@ghost"]]]]]]));
  attempt("placed with a ghost", [], lonely);
  attempt("and allowed to be", [["SetValidateColocationConstraints", 0]], lonely);

  const options = c.TF_NewImportGraphDefOptions();
  c.TF_ImportGraphDefOptionsSetPrefix(options, "r");
  c.TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
  log(
    "asked for",
    c.TF_ImportGraphDefOptionsNumReturnOutputs(options),
    c.TF_ImportGraphDefOptionsNumReturnOperations(options),
  );
  const outputs = h.fill(2);
  for (const count of [2, 1]) {
    c.TF_GraphImportGraphDefWithReturnOutputs(g, def, options, outputs, count, s);
    log(`room for ${count}`, h.code());
  }
  log("returned", h.label(outputs[0]));
};
