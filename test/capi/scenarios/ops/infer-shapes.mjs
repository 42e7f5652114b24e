// TFE_InferShapes works from shapes alone, and from values where it is given them.
export default async (c, log, h) => {
  const { s } = h;
  await h.context();
  const infer = (label, name, attrs, shapes, tensors = null) => {
    const list = c.TF_NewShapeAndTypeList(shapes.length),
      out = [null];
    for (const [i, dims] of shapes.entries()) {
      if (dims) c.TF_ShapeAndTypeListSetShape(list, i, dims, dims.length);
      else c.TF_ShapeAndTypeListSetUnknownShape(list, i);
    }
    c.TFE_InferShapes(h.op(name, [], attrs), list, tensors, null, null, out, null, s);
    if (h.failed()) return log(label, h.code());
    log(
      label,
      out[0].num_items,
      out[0].items.map((item) => (item.num_dims < 0 ? "unknown" : Array.from(item.dims ?? []))),
    );
    c.TF_DeleteShapeAndTypeList(out[0]);
    c.TF_DeleteShapeAndTypeList(list);
  };
  const T = { T: { type: c.TF_FLOAT } },
    matmul = { ...T, transpose_a: false, transpose_b: true };
  infer("known", "MatMul", matmul, [
    [3, 2],
    [4, 2],
  ]);
  infer("partly known", "MatMul", matmul, [
    [-1, 2],
    [4, -1],
  ]);
  infer("unknown rank", "MatMul", matmul, [null, [4, 2]]);
  infer("inner dimensions", "MatMul", matmul, [
    [3, 2],
    [4, 5],
  ]);
  infer("rank", "MatMul", matmul, [[3], [4, 3]]);
  infer("unknown stays unknown", "Neg", T, [null]);
  const reshape = { ...T, Tshape: { type: c.TF_INT32 } };
  infer("without the value", "Reshape", reshape, [[4, 3], [2]]);
  infer("with the value", "Reshape", reshape, [[4, 3], [2]], [null, h.tensor([-1, 2], c.TF_INT32)]);
  infer("several outputs", "Unpack", { ...T, num: 2, axis: 1 }, [[5, 2, -1]]);
};
