// Attrs given and read as messages and tensors, and the getters' codes.
export default async (c, log, h) => {
  const { s } = h;
  const attrs = ["one: shape", "many: list(shape)", "tensors: list(tensor)", "n: int", "none: list(string)", "f: func"];
  h.defineOp("Protos", { attrs });
  const g = c.TF_NewGraph();
  const shapeProto = (dims) => h.encode(dims.map((size) => [2, [[1, size]]]));
  const [one, two, garbage] = [shapeProto([2, -1]), shapeProto([7]), Uint8Array.of(255, 255)];
  const desc = c.TF_NewOperationLocked(g, "Protos", "p");
  c.TF_SetAttrTensorShapeProto(desc, "one", garbage, 2, s);
  log("garbage shape", h.code());
  c.TF_SetAttrValueProto(desc, "n", garbage, 2, s);
  log("garbage value", h.code());
  c.TF_SetAttrTensorShapeProto(desc, "one", one, one.length, s);
  c.TF_SetAttrTensorShapeProtoList(desc, "many", [one, two], [one.length, two.length], 2, s);
  c.TF_SetAttrTensorList(desc, "tensors", [h.tensor([1, 2]), h.tensor(["a"], c.TF_STRING)], 2, s);
  const wide = h.encode([[3, 2n ** 40n]]);
  c.TF_SetAttrValueProto(desc, "n", wide, wide.length, s);
  c.TF_SetAttrStringList(desc, "none", null, null, 0);
  c.TF_SetAttrFuncName(desc, "f", "callee", 6);
  c.TF_SetAttrString(desc, "_bytes", Uint8Array.of(0, 255, 128), 3);
  const oper = c.TF_FinishOperationLocked(desc, s);
  log("finished", h.code(), c.TF_OperationGetNumAttrs(oper));
  for (const name of ["one", "many", "tensors", "n", "none", "f", "_bytes"]) {
    const m = c.TF_OperationGetAttrMetadata(oper, name, s);
    log(name, h.attrTypeName(m.type), m.is_list, m.list_size, m.total_size);
  }
  log(
    "one",
    h.pick(
      h.written((b) => c.TF_OperationGetAttrTensorShapeProto(oper, "one", b, s)),
      2,
      1,
    ),
  );
  const buffers = h.fill(2);
  c.TF_OperationGetAttrTensorShapeProtoList(oper, "many", buffers, 2, s);
  log(
    "many",
    buffers.map((b) => h.pick(h.taken(b), 2, 1)),
  );
  const tensors = h.fill(2);
  c.TF_OperationGetAttrTensorList(oper, "tensors", tensors, 2, s);
  log("tensors", tensors.map(h.show));
  const [n, bytes] = [[0], new Uint8Array(3)];
  c.TF_OperationGetAttrInt(oper, "n", n, s);
  c.TF_OperationGetAttrString(oper, "_bytes", bytes, 3, s);
  log("n, bytes", n, bytes);
  const getters = {
    Int: [[0]],
    Float: [[0]],
    Bool: [[0]],
    Type: [[0]],
    Tensor: [[null]],
    String: [bytes, 3],
    Shape: [[0, 0], 2],
    IntList: [[0], 1],
    TypeList: [[0], 1],
    TensorList: [h.fill(2), 2],
    ShapeList: [h.fill(2), [0, 0], 2, h.fill(4, 0), 4],
    TensorShapeProtoList: [h.fill(2), 2],
  };
  for (const [kind, args] of Object.entries(getters)) {
    const codeFor = (name) => {
      c[`TF_OperationGetAttr${kind}`](oper, name, ...args, s);
      return h.code();
    };
    log(kind, ["nope", "f", "many", "none"].map(codeFor));
  }
  c.TF_OperationGetAttrName(oper, 99, bytes, s);
  log("no such name", h.code(), c.TF_OperationGetAttrNameLength(oper, 99));
};
