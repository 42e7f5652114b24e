// An asynchronous failure poisons its outputs and stops the executor until it is cleared.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context({ async: true }),
    executor = c.TFE_ContextGetExecutorForThread(ctx);
  const ints = (v) => h.handle(v, c.TF_INT32),
    good = h.run("Neg", [ints(4)]);
  await c.TFE_ExecutorWaitForAllPendingNodes(executor, s);
  const outputs = h.execute(h.op("FloorDiv", [ints(1), ints(0)]));
  log("execute", h.code(), c.TFE_ExecutorIsAsync(executor));
  await c.TFE_ExecutorWaitForAllPendingNodes(executor, s);
  log("wait", h.code());
  await c.TFE_ExecutorWaitForAllPendingNodes(executor, s);
  log("wait again", h.code());
  log("the failed output", await h.read(outputs[0]));
  log("its rank", c.TFE_TensorHandleNumDims(outputs[0], s), h.code());
  log("an earlier output", await h.read(good));
  log("an unrelated op", await h.result("Neg", [good]));
  c.TFE_ExecutorClearError(executor);
  await c.TFE_ExecutorWaitForAllPendingNodes(executor, s);
  log("cleared", h.code(), await h.result("Neg", [good]));
  log("the failed output stays failed", await h.read(outputs[0]));
};
