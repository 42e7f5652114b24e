// Feeds, fetches and pruning.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    x = h.placeholder(g, "x", [-1]),
    unused = h.placeholder(g, "unused");
  const twice = h.node(g, "Mul", "twice", [x, h.constant(g, "two", 2)]),
    y = h.node(g, "Square", "y", [twice]),
    other = h.node(g, "Neg", "other", [unused]);
  const session = await h.session(g),
    feed = [x, h.tensor([1, 2])];
  log("only what is needed runs", await h.fetch(session, [y], [feed]));
  log("a fetch twice", await h.fetch(session, [y, twice, y], [feed]));
  log("feeding the middle", await h.fetch(session, [y], [[twice, h.tensor([5])]]));
  log("a placeholder not fed", await h.fetch(session, [y, other], [feed]));
  log("a target not fed", await h.fetch(session, [y], [feed], [other]));
  log("fed twice", await h.fetch(session, [y], [feed, feed]));
  log("nothing asked for", await h.fetch(session, []));
  log("a node added later", await h.fetch(session, [h.node(g, "Neg", "later", [y])], [feed]));
  log("the feed is still the caller's", h.show(feed[1]));
  c.TF_DeleteGraph(g);
  log("the session keeps its graph", await h.fetch(session, [y], [feed]));
  await c.TF_CloseSession(session, s);
  log("closed", h.code(), await h.fetch(session, [y], [feed]));
  c.TF_DeleteSession(session, s);
  log("deleted", h.code());
};
