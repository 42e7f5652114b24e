// Which executor a context uses, and results in order under an asynchronous one.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    original = c.TFE_ContextGetExecutorForThread(ctx);
  log("default is async", c.TFE_ExecutorIsAsync(original));
  const executor = c.TFE_NewExecutor(true, true, 0);
  c.TFE_ContextSetExecutorForThread(ctx, executor);
  log("installed", c.TFE_ExecutorIsAsync(c.TFE_ContextGetExecutorForThread(ctx)));
  const v = h.variable("v", c.TF_FLOAT, []),
    reads = [];
  h.run("AssignVariableOp", [v, h.handle(0)]);
  for (let i = 1; i <= 3; i++) {
    const step = h.handle(i);
    h.run("AssignAddVariableOp", [v, step]);
    c.TFE_DeleteTensorHandle(step);
    reads.push(h.run("ReadVariableOp", [v], { dtype: { type: c.TF_FLOAT } }));
  }
  log("dtype before any wait", c.TFE_TensorHandleDataType(reads[2]));
  await c.TFE_ExecutorWaitForAllPendingNodes(executor, s);
  log("waited", h.code());
  for (const read of reads) log("read", await h.read(read));
  c.TFE_ContextSetExecutorForThread(ctx, original);
  c.TFE_DeleteExecutor(executor);
  log("restored", c.TFE_ExecutorIsAsync(c.TFE_ContextGetExecutorForThread(ctx)), await h.result("Neg", [reads[2]]));
};
