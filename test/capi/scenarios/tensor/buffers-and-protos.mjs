// Buffers own a copy of their bytes, and a TensorProto in one becomes a tensor.
export default async (c, log, h) => {
  const { s } = h;
  const bytes = Uint8Array.of(1, 2, 3, 4);
  const buffer = c.TF_NewBufferFromString(bytes, 3);
  bytes[0] = 9;
  log("copied", c.TF_GetBuffer(buffer).data, c.TF_GetBuffer(buffer).length);
  c.TF_DeleteBuffer(buffer);
  log("empty", c.TF_NewBuffer().data, c.TF_NewBuffer().length);

  const shape = (...dims) => [2, dims.map((size) => [2, [[1, size]]])];
  const parse = (label, bytes) => {
    const tensor = h.tensor(0);
    c.TF_TensorFromProto(h.buffer(bytes), tensor, s);
    log(label, h.code(), h.show(tensor));
  };
  const attempt = (label, dtype, ...fields) => parse(label, h.encode([[1, dtype], ...fields]));
  attempt("content", c.TF_INT16, shape(2), [4, Uint8Array.of(1, 0, 255, 255)]);
  attempt("the last value repeats", c.TF_INT32, shape(2, 2), [7, 5], [7, -6]);
  attempt("no values", c.TF_INT64, shape(2));
  attempt("too many values", c.TF_UINT8, shape(1), [7, 5], [7, 6]);
  attempt("half", c.TF_HALF, shape(2), [13, 15360]);
  attempt("bool", c.TF_BOOL, shape(3), [11, 0], [11, 1]);
  attempt("complex", c.TF_COMPLEX64, shape(2), [9, new Uint8Array(Float32Array.of(1, 2).buffer)]);
  attempt("strings", c.TF_STRING, shape(3), [8, "a"], [8, "é"]);
  attempt("packed strings", c.TF_STRING, shape(2), [4, Uint8Array.of(1, 2, 97, 98, 99)]);
  attempt("short content", c.TF_INT32, shape(2), [4, Uint8Array.of(1, 0, 0, 0)]);
  attempt("unknown dimension", c.TF_INT32, shape(-1));
  attempt("no dtype", 0, shape(1));
  parse("not a message", Uint8Array.of(255, 255));
};
