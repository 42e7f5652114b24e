// Each load has its own state, and nodes that are added afterwards can read the model's.
export default async (c, log, h) => {
  const { s } = h;
  const load = async () => {
    const [g, buffer] = [c.TF_NewGraph(), c.TF_NewBuffer()];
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
    const signature = h.pick(h.taken(buffer), 5).find((entry) => h.texts(entry, 1)[0] === "count");
    const feeds = [[h.find(g, h.texts(signature, 2, 1, 2, 1)[0]), h.tensor(2, h.pick(signature, 2, 1, 2, 2)[0])]];
    return { g, session, feeds, count: h.find(g, h.texts(signature, 2, 2, 2, 1)[0]) };
  };
  const [first, second] = [await load(), await load()];
  for (const { session, feeds, count } of [first, first, second]) log("count", await h.fetch(session, [count], feeds));
  const { g, session, feeds, count } = first;
  log("nodes", h.names(g).length, c.TF_GraphNumFunctions(g));
  log("a node added later", await h.fetch(session, [h.node(g, "Square", "later", [count])], feeds));
};
