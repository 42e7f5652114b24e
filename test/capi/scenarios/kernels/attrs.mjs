// Every getter of a kernel's construction.
export default async (c, log, h) => {
  const attrs = [
    "t: type = DT_HALF",
    "i: int = 7",
    "big: int = 5000000000",
    "f: float = 0.5",
    "b: bool = true",
    "s: string = 'héllo'",
    "shape: shape = { dim { size: 2 } dim { size: 3 } }",
    "open: shape = { unknown_rank: true }",
    "tensor: tensor = { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: 5 }",
    "ts: list(type) = [DT_BOOL, DT_INT8]",
    "is: list(int) = [1, 2, 3]",
    "fs: list(float) = [0.25]",
    "bs: list(bool) = [false, true]",
    "ss: list(string) = ['a', 'bcd']",
    "shapes: list(shape) = [{ dim { size: 1 } }, { dim { size: 1 } dim { size: 1 } }]",
    "tensors: list(tensor) = [{ dtype: DT_FLOAT float_val: 1 }, { dtype: DT_BOOL bool_val: true }]",
    "empty: list(int) = []",
    "fn: func",
  ];
  h.defineOp("Asks", { attrs });
  function create(ctx) {
    const status = c.TF_NewStatus();
    const get = (kind, name, out, ...rest) => {
      c[`TF_OpKernelConstruction_GetAttr${kind}`](ctx, name, out, ...rest, status);
      log(kind, name, /Tensor(List)?$/.test(kind) ? out.map(h.show) : out, h.code(status));
    };
    for (const name of [...attrs.map((spec) => spec.split(":")[0]), "absent"]) {
      const [listSize, totalSize] = [[-9], [-9]];
      c.TF_OpKernelConstruction_GetAttrSize(ctx, name, listSize, totalSize, status);
      log("size", name, listSize, totalSize, h.code(status), c.TF_OpKernelConstruction_HasAttr(ctx, name, status));
    }
    for (const [kind, name] of [
      ["Type", "t"],
      ["Int32", "i"],
      ["Int32", "big"],
      ["Int64", "big"],
      ["Float", "f"],
      ["Bool", "b"],
      ["Float", "i"],
      ["Int32", "is"],
      ["Int32", "absent"],
    ]) {
      get(kind, name, [0]);
    }
    get("Tensor", "tensor", [null]);
    get("String", "s", new Uint8Array(8), 8);
    get("String", "s", new Uint8Array(4), 2);
    get("TensorShape", "shape", [0, 0], 2);
    get("TensorShape", "shape", [0], 1);
    get("TensorShape", "open", [0], 0);
    for (const [kind, name] of [
      ["Type", "ts"],
      ["Int32", "is"],
      ["Int64", "is"],
      ["Float", "fs"],
      ["Bool", "bs"],
      ["Float", "empty"],
      ["Int32", "i"],
      ["Int32", "fs"],
    ]) {
      get(`${kind}List`, name, [9, 9], 2);
    }
    get("TensorList", "tensors", [null, null], 2);
    for (const room of [4, 3]) {
      const [values, lengths, storage] = [h.fill(2), [0, 0], new Uint8Array(4)];
      c.TF_OpKernelConstruction_GetAttrStringList(ctx, "ss", values, lengths, 2, storage, room, status);
      log("strings", room, lengths, h.text(storage), h.text(values[0]), h.code(status));
    }
    log("function", h.texts(h.taken(c.TF_OpKernelConstruction_GetAttrFunction(ctx, "fn", status)), 1), h.code(status));
    log("no function", c.TF_OpKernelConstruction_GetAttrFunction(ctx, "i", status), h.code(status));
    const node = h.taken(c.TF_OpKernelConstruction_GetNodeDef(ctx, status));
    log(
      "node",
      c.TF_OpKernelConstruction_GetName(ctx).data,
      h.texts(node, 1),
      h.texts(node, 2),
      h.texts(node, 5, 1).length,
    );
    return null;
  }
  h.defineKernel("Asks", { create, compute() {} });
  const ctx = await h.context();
  c.TFE_ContextAddFunction(
    ctx,
    h.func("same", [c.TF_FLOAT], (_, x) => [x]),
    h.s,
  );
  log("ran", await h.result("Asks", [], { fn: { func: "same" } }));
};
