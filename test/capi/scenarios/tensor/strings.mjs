// String tensors hold arbitrary bytes, and survive a trip through an op.
export default async (c, log, h) => {
  const { s } = h;
  const cell = {};
  c.TF_StringInit(cell);
  log("initialised", c.TF_StringGetSize(cell));
  c.TF_StringCopy(cell, Uint8Array.of(104, 0, 255, 105, 33), 4);
  log("bytes", c.TF_StringGetSize(cell), c.TF_StringGetDataPointer(cell));
  c.TF_StringCopy(cell, "é".repeat(40), 80);
  log("long", c.TF_StringGetSize(cell), c.TF_StringGetCapacity(cell) >= 80);
  c.TF_StringDealloc(cell);

  const t = h.tensor(
    [
      ["a", ""],
      ["naïve", "x".repeat(30)],
    ],
    c.TF_STRING,
  );
  log(
    "tensor",
    h.show(t),
    c.TF_TensorByteSize(t),
    c.TF_TensorData(t).map((x) => c.TF_StringGetSize(x)),
  );
  await h.context();
  const handle = c.TFE_NewTensorHandle(t, s);
  log("transposed", await h.result("Transpose", [handle, h.handle([1, 0], c.TF_INT32)]));
  const binary = await c.TFE_TensorHandleResolve(
    h.run("Identity", [h.handle([Uint8Array.of(0, 200, 255)], c.TF_STRING)]),
    s,
  );
  log("not UTF-8", c.TF_StringGetDataPointer(c.TF_TensorData(binary)[0]));
};
