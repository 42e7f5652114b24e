// A FunctionDef's signature, and its round trip.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    x = h.placeholder(g, "x"),
    n = h.placeholder(g, "n", [], c.TF_INT32);
  const scaled = h.node(g, "Mul", "scaled", [x, h.node(g, "Cast", "cast", [n], { DstT: { type: c.TF_FLOAT } })]);
  const f = c.TF_GraphToFunction(
    g,
    "scale",
    0,
    -1,
    null,
    2,
    [x, n],
    2,
    [scaled, n],
    ["y", "same_n"],
    null,
    "Scales x.",
    s,
  );
  const flag = h.encode([[5, 1]]);
  c.TF_FunctionSetAttrValueProto(f, "_noinline", flag, flag.length, s);
  const def = h.written((b) => c.TF_FunctionToFunctionDef(f, b, s));
  log(
    "signature",
    h.texts(def, 1, 1),
    h.texts(def, 1, 2, 1),
    h.pick(def, 1, 2, 3),
    h.texts(def, 1, 3, 1),
    h.pick(def, 1, 3, 3),
    h.texts(def, 1, 6),
  );
  log(
    "nodes",
    h
      .pick(def, 3)
      .map((node) => `${h.texts(node, 1)}=${h.texts(node, 2)}(${h.texts(node, 3)})`)
      .sort(),
  );
  log(
    "returns",
    h
      .pick(def, 4)
      .map((entry) => `${h.texts(entry, 1)}=${h.texts(entry, 2)}`)
      .sort(),
  );
  const copy = c.TF_FunctionImportFunctionDef(def, def.length, s);
  log(
    "imported",
    h.code(),
    c.TF_FunctionName(copy),
    h.written((b) => c.TF_FunctionGetAttrValueProto(copy, "_noinline", b, s)),
  );
  h.written((b) => c.TF_FunctionGetAttrValueProto(copy, "nope", b, s));
  log("no such attr", h.code());
  const ctx = await h.context(),
    garbage = Uint8Array.of(255, 255, 255);
  c.TFE_ContextAddFunctionDef(ctx, def, def.length, s);
  log("run", h.code(), await h.result("scale", [h.handle([1, 2]), h.handle(3, c.TF_INT32)]));
  log("import garbage", c.TF_FunctionImportFunctionDef(garbage, 3, s), h.code());
  c.TFE_ContextAddFunctionDef(ctx, garbage, 3, s);
  log("add garbage", h.code());
};
