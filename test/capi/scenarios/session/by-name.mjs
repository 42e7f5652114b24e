// A deprecated session grows by GraphDefs, runs in stages, and is closed by a reset.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const dtype = { dtype: { type: c.TF_FLOAT } };
  const [a, b] = [h.placeholder(g, "a"), h.placeholder(g, "b")];
  const noise = h.node(g, "RandomUniform", "noise", [h.constant(g, "shape", [], c.TF_INT32)], dtype);
  h.node(g, "Mul", "early", [noise, a]);
  h.node(g, "Mul", "late", [noise, b]);
  const session = await c.TF_NewDeprecatedSession(h.sessionOptions(), s);
  const extend = (label, bytes) => {
    c.TF_ExtendGraph(session, bytes, bytes.length, s);
    log(label, h.code());
  };
  const definition = h.written((buffer) => c.TF_GraphToGraphDef(g, buffer, s));
  extend("extended", definition);
  const T = [
    5,
    [
      [1, "T"],
      [2, [[6, c.TF_FLOAT]]],
    ],
  ];
  extend(
    "again",
    h.encode([
      [1, [[1, "neg"], [2, "Neg"], [3, "a"], T]],
      [4, [[1, 2129]]],
    ]),
  );
  extend("the same names", definition);
  extend("garbage", Uint8Array.of(255, 255));
  log("devices", c.TF_DeviceListCount(c.TF_DeprecatedSessionListDevices(session, s)));
  const run = async (label, feeds, fetches, targets = []) => {
    const out = h.fill(fetches.length);
    await c.TF_Run(
      session,
      null,
      feeds,
      feeds.map(() => h.tensor(2)),
      feeds.length,
      fetches,
      out,
      out.length,
      targets,
      targets.length,
      null,
      s,
    );
    log(label, h.code(), out.map(h.show));
  };
  await run("run", ["a"], ["neg:0"]);
  await run("no such feed", ["nope"], ["neg"]);
  await run("no such target", ["a"], ["neg"], ["nope"]);

  const handle = [null];
  c.TF_PRunSetup(session, ["a:0", "b:0"], 2, ["early:0", "late:0"], 2, null, 0, handle, s);
  const stage = async (feed, fetch) => {
    const out = [null];
    await c.TF_PRun(session, handle[0], [feed], [h.tensor(1)], 1, [fetch], out, 1, null, 0, s);
    return h.values(out[0])[0];
  };
  log("a random node runs once", (await stage("a:0", "early:0")) === (await stage("b:0", "late:0")), h.code());
  await c.TF_Reset(h.sessionOptions(), null, 0, s);
  log("reset", h.code());
  await run("afterwards", ["a"], ["neg"]);
  c.TF_DeleteDeprecatedSession(session, s);
};
