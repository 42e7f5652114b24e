// A partial run feeds and fetches in stages, each at most once.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    a = h.placeholder(g, "a"),
    b = h.placeholder(g, "b");
  const square = h.node(g, "Square", "square", [a]),
    total = h.node(g, "AddV2", "total", [square, b]),
    neg = h.node(g, "Neg", "neg", [a]);
  const session = await h.session(g),
    handle = [null];
  c.TF_SessionPRunSetup(session, [a, b], 2, [square, total], 2, null, 0, handle, s);
  log("setup", h.code(), typeof handle[0]);
  const stage = async (label, fetches, ...feeds) => {
    const out = h.fill(fetches.length);
    await c.TF_SessionPRun(
      session,
      handle[0],
      feeds.map((f) => f[0]),
      feeds.map((f) => h.tensor(f[1])),
      feeds.length,
      fetches,
      out,
      out.length,
      null,
      0,
      s,
    );
    log(label, h.failed() ? h.code() : out.map(h.show));
  };
  await stage("needs a feed not given yet", [total], [a, 3]);
  await stage("not in the setup", [neg], [a, 3]);
  await stage("first stage", [square], [a, 3]);
  await stage("fed again", [total], [a, 4], [b, 1]);
  await stage("fetched again", [square]);
  await stage("second stage", [total], [b, 1]);
  await stage("after the end", [total], [b, 1]);
  c.TF_DeletePRunHandle(handle[0]);
};
