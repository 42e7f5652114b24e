// Calls of functions with odd signatures, and wrong calls.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const [F, I] = [c.TF_FLOAT, c.TF_INT32];
  const add = (...args) => c.TFE_ContextAddFunction(ctx, h.func(...args), s);
  add("swap", [F, I], (_, x, y) => [y, x, y]);
  add("nothing", [], () => []);
  add("seven", [], (g) => [h.constant(g, "c", 7)]);
  add("minus", [F, F], (g, x, y) => [h.node(g, "Sub", "y", [x, y])]);
  add("unfed", [F], (g, x) => [h.node(g, "Sub", "y", [x, h.placeholder(g, "hole")])]);
  const [one, two] = [h.handle(1), h.handle(2, I)];
  log("passing through", await h.result("swap", [one, two]));
  log("no signature", await h.result("nothing"), await h.result("seven"));
  log("as a list", await h.result("minus", [[one, one]]));
  log("too few", await h.result("minus", [one]));
  log("too many", await h.result("minus", [one, one, one]));
  log("wrong dtype", await h.result("minus", [one, two]));
  log("wrong shapes", await h.result("minus", [h.handle([1, 2]), h.handle([1, 2, 3])]));
  log("a placeholder inside", await h.result("unfed", [one]));
  log("an attr that it lacks", await h.result("minus", [one, one], { T: { type: F } }));
  const op = h.op("minus", [one, one]);
  log("inputs", c.TFE_OpGetName(op, s), c.TFE_OpGetFlatInputCount(op, s));
  for (const name of ["executor_type", "config_proto", "nope"]) {
    const isList = [9];
    const type = c.TFE_OpGetAttrType(op, name, isList, s);
    log(name, h.failed() ? h.code() : [h.attrTypeName(type), isList]);
  }
  c.TFE_Execute(op, [], [0], s);
  log("no room", h.code());
  const call = (name, Tout) => h.result("PartitionedCall", [[one, one]], { f: { func: name }, Tout: { types: Tout } });
  log("by attr", await call("minus", [F]), await call("absent", [F]));
  const stale = h.op("seven");
  c.TFE_ContextRemoveFunction(ctx, "seven", s);
  add("seven", [], (g) => [h.constant(g, "c", 8)]);
  log("replaced", await h.outcome(stale), await h.result("seven"));
};
