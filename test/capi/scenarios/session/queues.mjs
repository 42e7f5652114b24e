// Named tensors go through a queue, in order. A run that waits ends with its timeout, or with the queue.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const types = { component_types: { types: [c.TF_FLOAT] } };
  const queue = h.node(g, "FIFOQueueV2", "queue", [], { ...types, capacity: 2, shapes: { shapes: [[2]] } });
  h.node(g, "QueueEnqueueV2", "fifo_queue_enqueue_0", [queue, [h.placeholder(g, "arg_tensor_enqueue_0")]]);
  const dequeue = h.node(g, "QueueDequeueV2", "fifo_queue_dequeue_0", [queue], types);
  const [size, close] = [h.node(g, "QueueSizeV2", "size", [queue]), h.node(g, "QueueCloseV2", "close", [queue])];
  const session = await h.session(g);
  const put = async (values, id = 0) => {
    await c.TF_EnqueueNamedTensor(session, id, h.tensor(values), s);
    return h.code();
  };
  const take = async (id = 0) => [h.show(await c.TF_DequeueNamedTensor(session, id, s)), h.code()];
  log("in", await put([1, 2]), await put([1]), await put([3, 4]), await h.fetch(session, [size]));
  log("out", await take(), await take());
  log("no such queue", await put([1, 2], 1), await take(1));
  const [status, out] = [c.TF_NewStatus(), [null]];
  const wait = (options) => c.TF_SessionRun(session, options, null, null, 0, [dequeue], out, 1, null, 0, null, status);
  await wait(h.buffer(h.encode([[2, 50]])));
  log("a timeout", h.code(status));
  const waiting = wait(null);
  await put([5, 6]);
  await waiting;
  log("woken", h.code(status), h.show(out[0]));
  log(
    "closed",
    await put([7, 8]),
    await h.fetch(session, [], [], [close]),
    await put([1, 2]),
    await take(),
    await take(),
  );
};
