// List a checkpoint and read every tensor in it.
export default async (c, log, h) => {
  const { s } = h;
  const reader = await c.TF_NewCheckpointReader(h.fixture("checkpoint/model"), s);
  log("opened", h.code(), c.TF_CheckpointReaderSize(reader));
  for (let i = 0; i < c.TF_CheckpointReaderSize(reader); i++) {
    const name = c.TF_CheckpointReaderGetVariable(reader, i),
      dims = h.fill(c.TF_CheckpointReaderGetVariableNumDims(reader, name), -9);
    c.TF_CheckpointReaderGetVariableShape(reader, name, dims, dims.length, s);
    log(
      name,
      c.TF_CheckpointReaderGetVariableDataType(reader, name),
      dims,
      h.show(await c.TF_CheckpointReaderGetTensor(reader, name, s)),
    );
  }
  log("has", c.TF_CheckpointReaderHasTensor(reader, "step"), c.TF_CheckpointReaderHasTensor(reader, "layer"));
  log("no such tensor", await c.TF_CheckpointReaderGetTensor(reader, "layer", s), h.code());
  c.TF_CheckpointReaderGetVariableShape(reader, "layer/kernel", [0], 1, s);
  log("the wrong rank", h.code());
  c.TF_DeleteCheckpointReader(reader);
  log("no such checkpoint", await c.TF_NewCheckpointReader(`${h.tmp}/nope`, s), h.failed());
};
