// TF_AddGradients, with and without incoming gradients.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    x = h.constant(g, "x", [
      [1, 2],
      [3, 4],
    ]),
    w = h.constant(g, "w", [
      [1, -2],
      [2, 0.5],
    ]),
    b = h.constant(g, "b", [1, -1]);
  const y = h.node(g, "Relu", "y", [h.node(g, "AddV2", "z", [h.node(g, "MatMul", "xw", [x, w]), b])]);
  const session = await h.session(g);
  const gradients = async (label, ys, xs, dys = null) => {
    const out = h.fill(xs.length);
    c.TF_AddGradients(g, ys, ys.length, xs, xs.length, dys, s, out);
    log(label, h.failed() ? h.code() : await h.fetch(session, out));
  };
  await gradients("ones by default", [y], [x, w, b]);
  await gradients(
    "given",
    [y],
    [b],
    [
      h.constant(g, "dy", [
        [2, 2],
        [10, 10],
      ]),
    ],
  );
  await gradients("two targets add up", [y, h.node(g, "Square", "bb", [b])], [b]);
  await gradients("two paths add up", [h.node(g, "Mul", "cube", [h.find(g, "bb"), b])], [b]);
  await gradients("unconnected", [y], [h.constant(g, "other", 1)]);
};
