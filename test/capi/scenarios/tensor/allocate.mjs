// Sizes, shapes and the live view that TF_TensorData gives.
export default async (c, log, h) => {
  for (const name of [
    "FLOAT",
    "DOUBLE",
    "HALF",
    "BFLOAT16",
    "INT8",
    "UINT16",
    "INT64",
    "BOOL",
    "COMPLEX64",
    "COMPLEX128",
    "STRING",
    "RESOURCE",
    "VARIANT",
  ]) {
    log(`size of ${name}`, c.TF_DataTypeSize(c[`TF_${name}`]));
  }
  for (const dims of [[], [3], [2, 3], [4, 0, 2]]) {
    const t = c.TF_AllocateTensor(c.TF_INT32, dims, dims.length, 4 * dims.reduce((a, b) => a * b, 1));
    log(
      `[${dims}]`,
      c.TF_TensorType(t),
      c.TF_NumDims(t),
      h.dimsOf(t),
      c.TF_TensorElementCount(t),
      c.TF_TensorByteSize(t),
      c.TF_TensorIsAligned(t),
    );
    c.TF_DeleteTensor(t);
  }
  const t = c.TF_AllocateTensor(c.TF_INT16, [2n, 2n], 2, 8);
  c.TF_TensorData(t).set([1, 0, 0, 1, 255, 255, 0, 128]);
  log("written through the view", c.TF_TensorData(t) instanceof Uint8Array, h.show(t));
  c.TF_SetShape(t, [4, 99], 1);
  log("TF_SetShape reads num_dims entries", h.show(t));
  log("scalar with null dims", c.TF_NumDims(c.TF_AllocateTensor(c.TF_FLOAT, null, 0, 4)));
};
