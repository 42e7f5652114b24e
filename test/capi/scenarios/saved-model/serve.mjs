// Load a SavedModel, find a signature in its MetaGraphDef and run it; then what loading refuses.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    buffer = c.TF_NewBuffer();
  const session = await c.TF_LoadSessionFromSavedModel(
    h.sessionOptions(),
    null,
    h.fixture("dense"),
    ["serve"],
    1,
    g,
    buffer,
    s,
  );
  const meta = h.taken(buffer);
  log("loaded", h.code(), h.texts(meta, 1, 4), h.texts(meta, 5, 1).sort());
  const signature = h.pick(meta, 5).find((entry) => h.texts(entry, 1)[0] === "serving_default");
  const tensors = (field) =>
    Object.fromEntries(
      h.pick(signature, 2, field).map((entry) => [h.texts(entry, 1)[0], h.find(g, h.texts(entry, 2, 1)[0])]),
    );
  const inputs = tensors(1),
    outputs = tensors(2);
  log("signature", Object.keys(inputs), Object.keys(outputs).sort(), h.label(inputs.x), h.shape(g, inputs.x));
  log(
    "run",
    await h.fetch(
      session,
      [outputs.scores, outputs.best],
      [
        [
          inputs.x,
          h.tensor([
            [1, 0, 0],
            [0, 0, 30],
          ]),
        ],
      ],
    ),
  );
  log("the wrong width", await h.fetch(session, [outputs.scores], [[inputs.x, h.tensor([[1, 0]])]]));
  await c.TF_CloseSession(session, s);
  c.TF_DeleteSession(session, s);

  const load = async (label, dir, tags, graph = c.TF_NewGraph()) =>
    log(
      label,
      (await c.TF_LoadSessionFromSavedModel(h.sessionOptions(), null, dir, tags, tags.length, graph, null, s)) !== null,
      h.code(),
    );
  await load("no such directory", `${h.tmp}/nope`, ["serve"]);
  await load("another tag", h.fixture("dense"), ["train"]);
  await load("a tag too many", h.fixture("dense"), ["serve", "gpu"]);
  const used = c.TF_NewGraph();
  h.node(used, "NoOp", "n");
  await load("a graph that is not empty", h.fixture("dense"), ["serve"], used);
  h.writeFile(`${h.tmp}/garbage/saved_model.pb`, Uint8Array.of(255, 255, 255));
  log(
    "garbage",
    await c.TF_LoadSessionFromSavedModel(
      h.sessionOptions(),
      null,
      `${h.tmp}/garbage`,
      ["serve"],
      1,
      c.TF_NewGraph(),
      null,
      s,
    ),
    h.code() !== "OK",
  );
  await load("no MetaGraphDef wanted", h.fixture("dense"), ["serve"]);
};
