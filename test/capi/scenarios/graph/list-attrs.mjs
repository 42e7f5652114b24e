// List attributes, through the setters and back through the getters.
export default async (c, log, h) => {
  const { s } = h;
  h.defineOp("Lists", {
    attrs: [
      "strings: list(string)",
      "floats: list(float)",
      "bools: list(bool)",
      "types: list(type)",
      "shapes: list(shape)",
      "none: list(int) = []",
    ],
  });
  const g = c.TF_NewGraph();
  const { oper } = h.node(g, "Lists", "n", [], {
    strings: { strings: ["ab", "", "cdé"] },
    floats: { floats: [0.5, -2] },
    bools: { bools: [1, 0, true] },
    types: { types: [c.TF_HALF, c.TF_STRING] },
    shapes: {
      shapes: [
        [2, -1],
        [7, 8, 9],
      ],
    },
  });
  for (const name of ["strings", "floats", "bools", "types", "shapes", "none"]) {
    const m = c.TF_OperationGetAttrMetadata(oper, name, s),
      sized = name === "strings" || name === "shapes";
    log(name, h.attrTypeName(m.type), m.is_list, m.list_size, sized ? m.total_size : "-");
  }
  for (const [kind, name, n] of [
    ["Float", "floats", 2],
    ["Bool", "bools", 3],
    ["Type", "types", 2],
  ]) {
    const out = h.fill(n, 0);
    c[`TF_OperationGetAttr${kind}List`](oper, name, out, n, s);
    log(name, h.code(), out);
  }
  const values = h.fill(3),
    lengths = h.fill(3, 0),
    storage = new Uint8Array(6);
  c.TF_OperationGetAttrStringList(oper, "strings", values, lengths, 3, storage, 6, s);
  log("strings", h.code(), values.map(h.text), lengths, h.text(storage));
  c.TF_OperationGetAttrStringList(oper, "strings", h.fill(3), h.fill(3, 0), 3, new Uint8Array(5), 5, s);
  log("too little storage", h.code());
  const dims = h.fill(2),
    ranks = h.fill(2, 0);
  c.TF_OperationGetAttrShapeList(oper, "shapes", dims, ranks, 2, h.fill(5, 0), 5, s);
  log("shapes", h.code(), dims, ranks);
  log(
    "as an AttrValue",
    h.texts(
      h.written((b) => c.TF_OperationGetAttrValueProto(oper, "strings", b, s)),
      1,
      2,
    ),
  );
  const desc = c.TF_NewOperation(g, "NoOp", "beside");
  c.TF_SetDevice(desc, "/device:CPU:0");
  c.TF_ColocateWith(desc, oper);
  const beside = c.TF_FinishOperation(desc, s);
  log(
    "device, colocation",
    c.TF_OperationDevice(beside),
    h.texts(
      h.written((b) => c.TF_OperationGetAttrValueProto(beside, "_class", b, s)),
      1,
      2,
    ),
  );
};
