// One op for each kind of attribute.
export default async (c, log, h) => {
  const { s } = h;
  await h.context();
  const x = h.handle([
      [1, -2],
      [3, 4],
    ]),
    image = h.handle([1, 2, 3, 4, 5, 6, 7, 8, 9], c.TF_FLOAT, [1, 3, 3, 1]);
  log("bool", await h.result("MatMul", [x, x], { transpose_a: true }));
  log("int", await h.result("Unpack", [x], { num: 2, axis: -1 }));
  log("float", await h.result("LeakyRelu", [x], { alpha: { float: 0.25 } }));
  log("type", await h.result("Cast", [x], { DstT: { type: c.TF_INT64 } }));
  log(
    "string and int list",
    await h.result("MaxPool", [image], {
      padding: "VALID",
      ksize: { ints: [1, 2, 2, 1] },
      strides: { ints: [1n, 1n, 1n, 1n] },
    }),
  );
  log("float list", await h.result("Bucketize", [x], { boundaries: { floats: [0, 3.5] } }));
  log("shape", await h.result("EnsureShape", [x], { shape: { shape: [-1, 2] } }));
  log("unknown shape", await h.result("EnsureShape", [x], { shape: { shape: null } }));
  log("wrong shape", await h.result("EnsureShape", [x], { shape: { shape: [3, -1] } }));
  log(
    "tensor",
    await h.result("Const", [], { dtype: { type: c.TF_INT32 }, value: { tensor: h.tensor([5, 6], c.TF_INT32) } }),
  );
  const op = h.op("Cast", [x]),
    proto = h.encode([[6, c.TF_BOOL]]);
  c.TFE_OpSetAttrValueProto(op, "DstT", proto, proto.length, s);
  log("AttrValue", h.code(), await h.outcome(op));
  const cut = h.op("MaxPool", [image], { ksize: { ints: [1, 3, 3, 1] } });
  c.TFE_OpSetAttrString(cut, "padding", "VALID and more", 5);
  c.TFE_OpSetAttrIntList(cut, "strides", [1, 1, 1, 1, 7], 4);
  log("lengths are honoured", await h.outcome(cut));
};
