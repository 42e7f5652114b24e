// Which attributes an op holds after its inputs are added, and copying them to another.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    x = h.handle(
      [
        [1, 2],
        [3, 4],
      ],
      c.TF_DOUBLE,
    );
  const attrs = (op, ...wanted) => {
    const proto = h.written((b) => c.TFE_OpAttrsSerialize(c.TFE_OpGetAttrs(op), b, s));
    const value = (name) => h.pick(proto, 2).find((entry) => h.texts(entry, 1)[0] === name);
    return [
      ...h.texts(proto, 1),
      ...wanted.map((name) => `${name}=${[3, 5, 6].flatMap((f) => h.pick(value(name), 2, f))}`),
    ];
  };
  log("Sum", attrs(h.op("Sum", [x, h.handle(0, c.TF_INT64)]), "T", "Tidx"));
  log("Pack", attrs(h.op("Pack", [[x, x, x]]), "T", "N"));
  const first = h.op("MatMul", [x, x], { transpose_a: true, transpose_b: true });
  const second = h.op("MatMul", [x, x], { transpose_a: false });
  c.TFE_OpAddAttrs(second, c.TFE_OpGetAttrs(first));
  log("TFE_OpAddAttrs keeps what is set", attrs(second, "transpose_a", "transpose_b"), await h.outcome(second));
  for (const [name, attr] of [
    ["MatMul", "T"],
    ["MatMul", "transpose_a"],
    ["Conv2D", "strides"],
    ["Conv2D", "padding"],
    ["LeakyRelu", "alpha"],
    ["VarHandleOp", "shape"],
    ["Const", "value"],
    ["If", "then_branch"],
    ["IdentityN", "T"],
  ]) {
    const isList = [9];
    log(`${name}.${attr}`, h.attrTypeName(c.TFE_OpNameGetAttrType(ctx, name, attr, isList, s)), isList, h.code());
  }
  c.TFE_OpGetAttrType(first, "nope", [0], s);
  log("no such attr", h.code());
};
