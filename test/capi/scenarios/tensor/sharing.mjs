// Tensors that share memory, and strings that borrow it.
export default async (c, log, h) => {
  const { s } = h;
  const from = h.tensor([1, 256], c.TF_INT32);
  const to = c.TF_AllocateTensor(c.TF_FLOAT, [0], 1, 0);
  log("alone, it can move", c.TF_TensorMaybeMove(from) !== null);
  c.TF_TensorBitcastFrom(from, c.TF_INT16, to, [2, 2], 2, s);
  log("bitcast", h.code(), h.show(to));
  c.TF_TensorData(from)[0] = 7;
  log("the memory is shared", h.show(to));
  log("shared, it cannot move", c.TF_TensorMaybeMove(from));
  c.TF_TensorBitcastFrom(from, c.TF_INT16, to, [3], 1, s);
  log("another size", h.code(), h.show(to));
  c.TF_TensorBitcastFrom(from, c.TF_STRING, to, [2], 1, s);
  log("to strings", h.code());
  c.TF_DeleteTensor(from);
  log("it outlives its source", h.show(to), c.TF_TensorMaybeMove(to) !== null);
  log("alignment", c.TF_TensorDefaultAlignment());
  const types = ["QINT8", "QUINT8", "QINT16", "QUINT16", "QINT32", "FLOAT8_E5M2", "FLOAT8_E4M3FN", "INT4", "UINT4"];
  log("sizes of rarer dtypes", ...types.map((name) => c.TF_DataTypeSize(c[`TF_${name}`])));
  const quantized = c.TF_AllocateTensor(c.TF_QINT16, [3], 1, 6);
  log("a quantized tensor", c.TF_TensorType(quantized), c.TF_TensorByteSize(quantized));
  log("spare bytes", c.TF_TensorByteSize(c.TF_AllocateTensor(c.TF_FLOAT, [1], 1, 12)));
  log("too few bytes", c.TF_AllocateTensor(c.TF_FLOAT, [2], 1, 4));

  const cell = {};
  const describe = () => [c.TF_StringGetType(cell), c.TF_StringGetSize(cell), c.TF_StringGetCapacity(cell)];
  c.TF_StringInit(cell);
  log("empty", describe());
  for (const length of [22, 23, 40]) {
    c.TF_StringDealloc(cell);
    c.TF_StringInit(cell);
    c.TF_StringCopy(cell, "x".repeat(length), length);
    log(`${length} bytes`, describe());
  }
  c.TF_StringAssignView(cell, Uint8Array.of(1, 2, 3), 2);
  log("view", describe(), c.TF_StringGetDataPointer(cell));
};
