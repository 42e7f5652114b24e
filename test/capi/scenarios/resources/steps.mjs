// Per-step resources last until the outermost step ends.
export default async (c, log, h) => {
  const ctx = await h.context(),
    type = { type: c.TF_FLOAT };
  c.TFE_ContextStartStep(ctx);
  c.TFE_ContextStartStep(ctx);
  const stack = h.run("StackV2", [h.handle(-1, c.TF_INT32)], { elem_type: type });
  for (const value of [1, 2, 3]) h.run("StackPushV2", [stack, h.handle(value)]);
  const pop = () => h.result("StackPopV2", [stack], { elem_type: type });
  log("inside both", await pop());
  c.TFE_ContextEndStep(ctx);
  log("inside the outer", await pop());
  c.TFE_ContextEndStep(ctx);
  log("after both", await pop());
};
