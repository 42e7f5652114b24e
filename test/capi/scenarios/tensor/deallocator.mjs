// TF_NewTensor's deallocator runs exactly once, by the time the last owner is gone.
export default async (c, log, h) => {
  const { s } = h;
  const calls = [],
    data = Float32Array.of(1, 2, 3, 4),
    arg = { tag: "mine" };
  const deallocator = (d, len, a) => calls.push(`${d === data} ${len} ${a?.tag}`);
  const t = c.TF_NewTensor(c.TF_FLOAT, [2, 2], 2, data, 16, deallocator, arg);
  log("tensor", h.show(t));
  c.TF_DeleteTensor(t);
  log("after delete", calls.splice(0));

  await h.context();
  const shared = c.TF_NewTensor(c.TF_FLOAT, [4], 1, data, 16, deallocator, arg);
  const handle = c.TFE_NewTensorHandle(shared, s);
  c.TF_DeleteTensor(shared);
  log("handle outlives tensor", await h.read(handle));
  c.TFE_DeleteTensorHandle(handle);
  log("after both are deleted", calls.splice(0));

  log("too few bytes", c.TF_NewTensor(c.TF_FLOAT, [5], 1, data, 16, deallocator, null), calls);
};
