// TFE_ContextAsyncWait reports a failure once, and a synchronous executor forgets its own.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const ints = (value) => h.handle(value, c.TF_INT32);
  const divide = () => h.execute(h.op("FloorDiv", [ints(1), ints(0)]));
  log("synchronous", divide(), h.code());
  await c.TFE_ContextAsyncWait(ctx, s);
  log("nothing to report", h.code());
  const original = c.TFE_ContextGetExecutorForThread(ctx);
  const executor = c.TFE_NewExecutor(1, 0, 1);
  c.TFE_ContextSetExecutorForThread(ctx, executor);
  for (let i = 0; i < 4; i++) h.run("Neg", [ints(i)]);
  log("past the in-flight limit", h.code());
  const [quotient] = divide();
  await c.TFE_ContextAsyncWait(ctx, s);
  log("asynchronous", h.code());
  await c.TFE_ContextAsyncWait(ctx, s);
  log("it is cleared", h.code(), await h.result("Neg", [ints(2)]));
  c.TFE_TensorHandleGetStatus(quotient, s);
  log("the handle's status", h.code());
  c.TFE_ContextSetExecutorForThread(ctx, original);
  c.TFE_DeleteExecutor(executor);
  c.TFE_DeleteExecutor(original);
  log("deleting the context's executor drops only a reference", await h.result("Neg", [ints(3)]));
};
