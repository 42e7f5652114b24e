// Functions with attrs of their own, and gradients given as functions.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const body = c.TF_NewGraph();
  const x = h.placeholder(body, "x");
  const desc = c.TF_NewOperation(body, "LeakyRelu", "y");
  c.TF_AddInput(desc, x);
  c.TF_SetAttrPlaceholder(desc, "alpha", "slope");
  const oper = c.TF_FinishOperation(desc, s);
  log("a placeholder", h.code(), h.attrTypeName(c.TF_OperationGetAttrMetadata(oper, "alpha", s).type));
  const leaky = c.TF_GraphToFunction(body, "leaky", 0, -1, null, 1, [x], 1, [{ oper, index: 0 }], null, null, null, s);
  const def = h.written((b) => c.TF_FunctionToFunctionDef(leaky, b, s));
  log("its attrs", h.texts(def, 1, 4, 1), h.texts(def, 1, 4, 2));
  c.TFE_ContextAddFunction(ctx, leaky, s);
  for (const slope of [0.5, 0.25])
    log(`slope ${slope}`, await h.result("leaky", [h.handle(-4)], { slope: { float: slope } }));

  const argument = (name) => [
    [1, name],
    [4, "T"],
  ];
  const twice = h.encode([
    [
      1,
      [
        [1, "twice"],
        [2, argument("x")],
        [3, argument("y")],
        [
          4,
          [
            [1, "T"],
            [2, "type"],
          ],
        ],
      ],
    ],
    [
      3,
      [
        [1, "sum"],
        [2, "AddV2"],
        [3, "x"],
        [3, "x"],
        [
          5,
          [
            [1, "T"],
            [2, [[9, "T"]]],
          ],
        ],
      ],
    ],
    [
      4,
      [
        [1, "y"],
        [2, "sum:z:0"],
      ],
    ],
  ]);
  c.TFE_ContextAddFunctionDef(ctx, twice, twice.length, s);
  for (const type of [c.TF_FLOAT, c.TF_INT64])
    log("any dtype", await h.result("twice", [h.handle(3, type)], { T: { type } }));

  const g = c.TF_NewGraph();
  const three = h.constant(g, "three", 3);
  const F = c.TF_FLOAT;
  const square = h.func("square", [F], (graph, input) => [h.node(graph, "Square", "y", [input])]);
  const odd = h.func("odd", [F, F], (graph, input, upstream) => [h.node(graph, "Sub", "y", [upstream, input])]);
  const copy = (f, gradient) => {
    c.TF_GraphCopyFunction(g, f, gradient, s);
    return [h.code(), c.TF_GraphNumFunctions(g)];
  };
  log(
    "copies",
    copy(c.TF_FunctionImportFunctionDef(twice, twice.length, s), null),
    copy(square, odd),
    copy(square, odd),
    copy(null, null),
  );
  log("another gradient", copy(square, square));
  log(
    "in the GraphDef",
    h.texts(
      h.written((b) => c.TF_GraphToGraphDef(g, b, s)),
      2,
      2,
      2,
    ),
  );
  const slope = h.node(g, "SymbolicGradient", "slope", [[three, h.constant(g, "ten", 10)]], {
    f: { func: "square" },
    Tout: { types: [F] },
  });
  log("in a graph", await h.fetch(await h.session(g), [h.node(g, "twice", "call", [three]), slope]));
  c.TF_GraphRemoveFunction(g, "nope", s);
  log("removing what is absent", h.code());
};
