// Lists of targets, sources and weights that are unusual or wrong.
export default async (c, log, h) => {
  const attempt = async (label, choose) => {
    const g = c.TF_NewGraph();
    const [x, w] = [h.constant(g, "x", [1, 2]), h.constant(g, "w", [3, 4])];
    const inner = h.node(g, "Mul", "inner", [x, w]);
    const y = h.node(g, "Square", "y", [inner]);
    const [targets, sources, weights = null] = choose({ g, x, w, inner, y });
    const slopes = h.fill(sources.length);
    c.TF_AddGradients(g, targets, targets.length, sources, sources.length, weights, h.s, slopes);
    log(label, h.failed() ? `refused ${h.code()}` : await h.fetch(await h.session(g), slopes));
  };
  await attempt("a target twice", ({ x, y }) => [[y, y], [x]]);
  await attempt("a source that follows another", ({ x, inner, y }) => [[y], [x, inner]]);
  await attempt("a target that follows another", ({ x, inner, y }) => [[y, inner], [x]]);
  await attempt("one target is apart", ({ g, x, y }) => [[y, h.constant(g, "apart", 1)], [x]]);
  await attempt("a source after the target", ({ inner, y }) => [[inner], [y]]);
  await attempt("weights", ({ x, w, y }) => [[y], [x], [w]]);
  await attempt("a weight of another dtype", ({ g, x, y }) => [[y], [x], [h.constant(g, "d", [1, 1], c.TF_DOUBLE)]]);
  await attempt("a weight that broadcasts", ({ g, x, y }) => [[y], [x], [h.constant(g, "d", 2)]]);
  await attempt("one output of several", ({ g, x }) => [
    [{ oper: h.node(g, "Unpack", "u", [x], { num: 2 }).oper, index: 1 }],
    [x],
  ]);
};
