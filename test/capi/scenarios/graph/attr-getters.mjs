// Attribute metadata and scalar getters, defaults included.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    x = h.placeholder(g, "x", [1, 4, -1, 1]),
    k = h.constant(g, "k", [[1, 2]], c.TF_INT64).oper;
  const pool = h.node(g, "MaxPool", "pool", [x], {
    padding: "SAME",
    ksize: { ints: [1, 2, 2, 1] },
    strides: { ints: [1, 3, 3, 1] },
  }).oper;
  const leaky = h.node(g, "LeakyRelu", "leaky", [x]).oper,
    pack = h.node(g, "Pack", "pack", [[x, x]], { axis: -1 }).oper;
  const sum = h.node(g, "Sum", "sum", [x, h.constant(g, "axis", 0, c.TF_INT32)], { keep_dims: true }).oper;
  for (const [oper, name] of [
    [pool, "padding"],
    [pool, "ksize"],
    [pool, "T"],
    [x.oper, "shape"],
    [leaky, "alpha"],
    [k, "value"],
    [sum, "keep_dims"],
  ]) {
    const m = c.TF_OperationGetAttrMetadata(oper, name, s),
      sized = m.type === c.TF_ATTR_STRING || m.type === c.TF_ATTR_SHAPE;
    log(name, h.code(), h.attrTypeName(m.type), m.is_list, m.list_size, sized ? m.total_size : "-");
  }
  const get = (kind, oper, name, out, ...size) => {
    c[`TF_OperationGetAttr${kind}`](oper, name, out, ...size, s);
    return h.failed() ? h.code() : out;
  };
  log(
    "string",
    h.text(get("String", pool, "data_format", new Uint8Array(4), 4)),
    "cut short",
    get("String", pool, "padding", new Uint8Array(3), 2),
  );
  log("int", get("Int", pack, "axis", [0]), get("Int", pack, "N", [0]));
  log(
    "int list",
    get("IntList", pool, "strides", h.fill(4, 0), 4),
    "cut short",
    get("IntList", pool, "strides", h.fill(3, 0), 2),
  );
  log("float", get("Float", leaky, "alpha", [0])[0] === Math.fround(0.2));
  log("bool, type", get("Bool", sum, "keep_dims", [0]), get("Type", sum, "Tidx", [0]));
  log("shape", get("Shape", x.oper, "shape", h.fill(4, 0), 4));
  log("tensor", h.show(get("Tensor", k, "value", [null])[0]));
  log("the wrong kind", get("Int", leaky, "alpha", [0]), get("String", pack, "axis", new Uint8Array(4), 4));
  c.TF_OperationGetAttrMetadata(pool, "nope", s);
  log("no such attr", h.code());
  const attrNames = h.fill(c.TF_OperationGetNumAttrs(pack)).map((_, i) => {
    const bytes = new Uint8Array(c.TF_OperationGetAttrNameLength(pack, i));
    c.TF_OperationGetAttrName(pack, i, bytes, s);
    return h.text(bytes);
  });
  log("attr names", attrNames.sort());
};
