// Wrong feeds, failures while running, strings, and state that has no name.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const dtype = { dtype: { type: c.TF_FLOAT } };
  const I = c.TF_INT32;
  const x = h.placeholder(g, "x", [2]);
  const y = h.node(g, "Neg", "y", [x]);
  const session = await h.session(g);
  const run = async (label, ...args) => log(label, await h.fetch(session, ...args));
  await run("another shape", [y], [[x, h.tensor([[1], [2], [3]])]]);
  await run("another dtype", [y], [[x, h.tensor([1, 2], I)]]);
  await run("a feed that is not needed", [h.constant(g, "k", 1)], [[x, h.tensor([1, 2])]]);
  await run("no elements", [y], [[x, h.tensor([], c.TF_FLOAT, [0, 2])]]);
  const fallback = h.node(g, "PlaceholderWithDefault", "fallback", [h.constant(g, "usual", 4)], {
    shape: { shape: [] },
  });
  const twice = h.node(g, "Add", "twice", [fallback, fallback]);
  await run("a default", [twice]);
  await run("in its place", [twice], [[fallback, h.tensor(5)]]);
  const word = h.placeholder(g, "word", null, c.TF_STRING);
  await run(
    "strings",
    [h.node(g, "StringJoin", "join", [[word, word]], { separator: "é" })],
    [[word, h.tensor(["a", ""], c.TF_STRING)]],
  );
  const index = h.placeholder(g, "index", [], I);
  const gather = h.node(g, "GatherV2", "gather", [x, index, h.constant(g, "axis", 0, I)]);
  for (const at of [5, 1])
    await run(
      `index ${at}`,
      [gather],
      [
        [x, h.tensor([1, 2])],
        [index, h.tensor(at, I)],
      ],
    );
  const flag = h.placeholder(g, "flag", [], c.TF_BOOL);
  const check = h.node(g, "Assert", "check", [flag, [flag]]);
  for (const value of [false, true]) await run(`asserting ${value}`, [], [[flag, h.tensor(value, c.TF_BOOL)]], [check]);

  const v = h.node(g, "VariableV2", "v", [], { ...dtype, shape: { shape: [2] } });
  await run("initialised", [h.node(g, "IsVariableInitialized", "ready", [v])]);
  const assign = h.node(g, "Assign", "assign", [v, h.placeholder(g, "any")]);
  for (const value of [
    [1, 2],
    [1, 2, 3],
  ])
    await run(`assigning ${value}`, [assign], [[h.find(g, "any"), h.tensor(value)]]);
  log(
    "a reference in a function",
    c.TF_GraphToFunction(g, "f", 0, 0, null, 1, [v], 1, [v], null, null, null, s),
    h.code(),
  );
  const split = h.node(g, "Split", "split", [h.find(g, "axis"), x], { num_split: 2 });
  await run(
    "one output fed",
    [h.node(g, "Sub", "difference", [split, { ...split, index: 1 }])],
    [
      [x, h.tensor([1, 2])],
      [split, h.tensor([9])],
    ],
  );
  await run("a node with no outputs", [h.node(g, "NoOp", "nothing")]);
  const random = h.node(g, "RandomUniform", "random", [h.constant(g, "shape", [2], I)], {
    ...dtype,
    seed: 1,
    seed2: 2,
  });
  for (const each of [session, session, await h.session(g)]) log("seeded", await h.fetch(each, [random]));
};
